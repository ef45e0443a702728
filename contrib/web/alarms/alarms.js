import { AlarmButtons } from "../actions/acknowledge.js";
import { isSilenced } from "../core/health.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { NoneInCluster } from "../parts/absent.js";
import { placeColumn, severityColumn, timeColumn } from "../parts/columns.js";
import { Card, Empty, Page } from "../parts/layout.js";
import { Table } from "../parts/table.js";

/** @param {Alarm} alarm */
function standing(alarm) {
  if (alarm.status?.state !== "Active") return alarm.status?.state;
  if (isSilenced(alarm)) return "Silenced";
  return alarm.spec?.acknowledged ? "Acknowledged" : "Open";
}

/** @type {import("../parts/table.js").Column<Alarm>[]} */
const COLUMNS = [
  severityColumn(({ status }) => status?.severity),
  { key: "state", title: "State", facet: true, value: standing },
  { key: "rule", title: "Rule", facet: true, hidden: true, value: ({ status }) => status?.rule },
  placeColumn(({ status }) => status?.at),
  {
    key: "message",
    title: "Message",
    style: "prose",
    value: ({ status }) => status?.message,
    cell: ({ spec, status }) =>
      html`${status?.message}${spec?.comment && html`<p class="muted">“${spec.comment}”</p>`}`,
  },
  timeColumn("Since", ({ status }) => status?.since),
  { key: "name", title: "Name", hidden: true, value: ({ metadata }) => metadata.name },
  { key: "hosts", title: "Hosts", hidden: true, value: ({ status }) => status?.hosts?.join(" ") },
  { key: "comment", title: "Comment", hidden: true, value: ({ spec }) => spec?.comment },
  { key: "actions", title: "Actions", cell: (alarm) => html`<${AlarmButtons} alarm=${alarm} />` },
];

/** @param {{alarms: Alarm[], nested?: boolean}} props */
export function AlarmTable({ alarms, nested }) {
  const empty = useLive().alarmsUnread
    ? html`<${Empty} icon="unknown" title="The alarms could not be read" />`
    : html`<${NoneInCluster} icon="good" title="No alarms">The leader raises one for a fault that has lasted.<//>`;
  return html`<${Table} name="alarms" rows=${alarms} columns=${COLUMNS} nested=${nested} empty=${empty} />`;
}

export function AlarmsView() {
  return html`<${Page} title="Alarms" about="Faults that have lasted, worst first. Each goes when its fault is over.">
    <${Card} flush><${AlarmTable} alarms=${useLive().alarms} /><//>
  <//>`;
}
