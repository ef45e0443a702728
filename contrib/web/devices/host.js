import { DrainButton } from "../actions/drain.js";
import { FirmwareButton } from "../actions/firmware.js";
import { withQuery } from "../core/api.js";
import { number, plural } from "../core/format.js";
import { hostVerdict } from "../core/health.js";
import { d3, html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Card, Facts, Notice, Page } from "../parts/layout.js";
import { GroupLink } from "../parts/links.js";
import { Status } from "../parts/status.js";
import { useListing } from "../tables/listing.js";
import { DeviceSections, MapButton, Unknown } from "./device.js";
import { PortPage } from "./port.js";

/** @param {{host: Host}} props */
function HostFacts({ host: { name, node, group, nics } }) {
  /** @type {InventoryDevice[]} */
  const adapters = useListing(withQuery("devices", { name })).data?.devices ?? [];
  /** @param {(adapter: InventoryDevice) => string} read */
  const tally = (read) =>
    d3
      .groups(adapters, read)
      .map(([value, same]) =>
        same.length < adapters.length ? `${value} (${number(same.length)})` : value,
      )
      .join(", ");

  const facts = [
    ["Group", group && html`<${GroupLink} name=${group} />`],
    ["Node", node],
    [
      "NICs",
      d3
        .groups(nics, ({ role }) => role)
        .map(([role, same]) => plural(same.length, `${role} NIC`))
        .join(", "),
    ],
    ["Fabrics", [...new Set(nics.map(({ fabric }) => fabric))].join(", ")],
    ["Model", tally(({ model }) => model)],
    ["Firmware", tally(({ firmware }) => firmware)],
  ];
  return html`<${Card}><${Facts} facts=${facts} /><//>`;
}

/** @param {{name: string, part?: string}} props */
export function HostPage({ name, part }) {
  const host = useLive().model.hostByName.get(name);
  const trail = [{ title: "Hosts", url: href(["hosts"]) }];
  if (!host) return html`<${Unknown} noun="host" name=${name} />`;
  if (part)
    return html`<${PortPage} id=${name} port=${part} trail=${[...trail, { title: name, url: href(["hosts", name]) }]} />`;

  const verdict = hostVerdict(host);
  const tools = html`<${MapButton} name=${name} />
    <${Button} url=${href(["map"], { tool: "path", from: name })}>Path from here<//>
    <${FirmwareButton} devices=${[name]} />
    <${DrainButton} target=${["host", name]} title=${name} />`;
  return html`<${Page} title=${name} trail=${trail} beside=${html`<${Status} ...${verdict} />`} tools=${tools}>
    ${host.detail && html`<${Notice} tone=${verdict.tone === "good" ? "info" : verdict.tone}>${host.detail}<//>`}
    <${HostFacts} host=${host} />
    <${DeviceSections} id=${name} scope=${{ device: name }} nics=${host.nics} />
  <//>`;
}
