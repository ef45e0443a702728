// A group of hosts, or a domain above it.
import { DrainButton } from "../actions/drain.js";
import { number, plural } from "../core/format.js";
import { groupVerdict } from "../core/health.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Card, Facts, Page } from "../parts/layout.js";
import { GroupLink } from "../parts/links.js";
import { Status } from "../parts/status.js";
import { HostTable } from "../tables/hosts.js";
import { SwitchTable } from "../tables/switches.js";
import { Unknown } from "./device.js";

/** @param {{name: string}} props */
export function GroupPage({ name }) {
  const { model } = useLive();
  const domain = model.domainByName.get(name);
  const { hosts, switches } = useMemo(() => {
    /** @param {string} [lowest] */
    const within = (lowest) => model.lineage(lowest).some((each) => each === domain);
    return {
      hosts: model.hosts.filter(({ group }) => within(group)),
      switches: model.switches.filter((device) => within(device.domain)),
    };
  }, [model, domain]);
  if (!domain) return html`<${Unknown} noun="group" name=${name} />`;

  const facts = [
    [
      "Healthy",
      `${number(hosts.filter(({ healthy }) => healthy).length)} of ${plural(hosts.length, "host")}`,
    ],
    ["Fabric", domain.fabric],
    ["Tier", domain.tier],
    ["Part of", domain.parent && html`<${GroupLink} name=${domain.parent} />`],
  ];
  const tools = html`<${Button} icon="map" url=${href(["map"], {
    open: model
      .lineage(name)
      .map((each) => each.name)
      .join("\n"),
    zoom: name,
  })}>On the map<//>
    <${DrainButton} target=${["domain", name]} title=${name} />`;
  return html`<${Page} title=${name} trail=${[{ title: "Groups", url: href(["groups"]) }]} beside=${html`<${Status} ...${groupVerdict(hosts)} />`} tools=${tools}>
    <${Card}><${Facts} facts=${facts} /><//>
    <${Card} title="Hosts" flush><${HostTable} hosts=${hosts} nested /><//>
    ${switches.length > 0 && html`<${Card} title="Switches" flush><${SwitchTable} switches=${switches} nested /><//>`}
  <//>`;
}
