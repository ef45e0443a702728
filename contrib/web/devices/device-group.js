import { DeleteGroupButton, EditGroupButton, selectorText } from "../actions/device-group.js";
import { DrainButton } from "../actions/drain.js";
import { FirmwareButton } from "../actions/firmware.js";
import { UsualCharts } from "../charts/chart.js";
import { useApi, withQuery } from "../core/api.js";
import { someOf } from "../core/format.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Answered, Card, Facts, Page, Problems } from "../parts/layout.js";
import { HostTable } from "../tables/hosts.js";
import { SwitchTable } from "../tables/switches.js";
import { Unknown } from "./device.js";

/** @param {{members: Members}} props */
function MemberTables({ members: { devices, ports = [], notFound = [] } }) {
  const { model } = useLive();
  const { hosts, switches } = useMemo(() => {
    const found = devices?.map((device) => model.find({ device })) ?? [];
    return {
      hosts: found.flatMap(({ host }) => host ?? []),
      switches: found.flatMap((each) => each.switch ?? []),
    };
  }, [model, devices]);

  return html`<${Problems} problems=${[notFound.length > 0 && `Nothing matches ${someOf(notFound)}`]} />
    ${hosts.length > 0 && html`<${Card} title="Hosts" flush><${HostTable} hosts=${hosts} nested /><//>`}
    ${switches.length > 0 && html`<${Card} title="Switches" flush><${SwitchTable} switches=${switches} nested /><//>`}
    ${ports.length > 0 && html`<${Card} title="Single ports"><p>${someOf(ports, 200)}</p><//>`}`;
}

/** @param {{name: string}} props */
export function DeviceGroupPage({ name }) {
  const { deviceGroups, state } = useLive();
  const group = deviceGroups.find(({ metadata }) => metadata.name === name);
  const version = `${state.versions.topology} ${state.versions["device-groups"]}`;
  const answer = useApi(group ? withQuery("members", { group: name }) : null, { version });
  if (!group) return html`<${Unknown} noun="device group" name=${name} />`;

  const facts = [
    ["Devices", group.spec?.devices?.join(" ")],
    ["Ports", group.spec?.ports?.join(" ")],
    ["Selector", selectorText(group)],
  ];
  const tools = html`<${EditGroupButton} group=${group} /><${DeleteGroupButton} name=${name} />
    <${FirmwareButton} group=${name} />
    <${DrainButton} target=${["device-group", name]} title=${name} />`;
  return html`<${Page} title=${name} trail=${[{ title: "Device groups", url: href(["device-groups"]) }]} tools=${tools}>
    <${Card}><${Facts} facts=${facts} /><//>
    <${UsualCharts} scope=${{ group: name }} />
    <${Answered} answer=${answer} show=${(/** @type {{members: Members[]}} */ { members }) => html`<${MemberTables} members=${members[0]} />`} />
  <//>`;
}
