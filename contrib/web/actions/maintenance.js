import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { NoneInCluster } from "../parts/absent.js";
import { Card, Empty, Page, Time } from "../parts/layout.js";
import { EndLink, GroupLink } from "../parts/links.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { UndrainButton } from "./drain.js";

/** @type {Record<string, Tone | undefined>} */
const TONES = { Waiting: "info", Isolating: "info", Drained: "maintenance", Refused: "warning" };

/** @param {Maintenance} maintenance */
const phaseOf = ({ status }) => status?.phase ?? "New";

/** @param {Maintenance} maintenance */
function target({ spec, status }) {
  const { switches: [device] = [], links: [link] = [] } = status?.scope ?? {};
  if (spec.domain) return html`domain <${GroupLink} name=${spec.domain} />`;
  if (spec.deviceGroup) return `device group ${spec.deviceGroup}`;
  if (spec.link) return html`link <${EndLink} end=${link?.at ?? spec.link} />`;
  if (spec.host) return html`host <${EndLink} end=${{ device: spec.host }} />`;
  return html`switch <${EndLink} end=${{ device: device?.name ?? spec.switch, id: device?.id }} />`;
}

/** @type {import("../parts/table.js").Column<Maintenance>[]} */
const COLUMNS = [
  {
    key: "phase",
    title: "Phase",
    facet: true,
    value: phaseOf,
    cell: (each) =>
      html`<${Status} tone=${TONES[phaseOf(each)] ?? "unknown"} text=${phaseOf(each)} />`,
  },
  { key: "name", title: "Name", hidden: true, value: ({ metadata }) => metadata.name },
  { key: "target", title: "Target", value: ({ status }) => status?.target, cell: target },

  {
    key: "hosts",
    title: "Hosts",
    style: "number",
    value: ({ status }) => status?.hosts?.length ?? 0,
  },
  { key: "reason", title: "Reason", value: ({ spec }) => spec.reason },
  {
    key: "until",
    title: "Until",
    value: ({ spec }) => spec.until,
    cell: ({ spec }) => html`<${Time} time=${spec.until} />`,
  },
  { key: "message", title: "Progress", style: "prose", value: ({ status }) => status?.message },
  {
    key: "actions",
    title: "Actions",
    cell: ({ metadata }) => html`<${UndrainButton} name=${metadata.name} />`,
  },
];

export function MaintenanceView() {
  const { maintenances, maintenancesUnread } = useLive();
  const empty = maintenancesUnread
    ? html`<${Empty} icon="unknown" title="The maintenances could not be read" />`
    : html`<${NoneInCluster} icon="good" title="Nothing is in maintenance">
    Drain a link, a switch, a host or a group from its page, or with <code>unifabric drain</code>.
  <//>`;
  return html`<${Page} title="Maintenance" about="What is taken out of use, or waits for jobs to end.">
    <${Card} flush><${Table} name="maintenances" rows=${maintenances} columns=${COLUMNS} empty=${empty} /><//>
  <//>`;
}
