// Our own state: who leads, who publishes, and whose counters come.
import { useApi } from "../core/api.js";
import { duration, number } from "../core/format.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { COUNTERS_MS, useCounters } from "../core/loads.js";
import { NoCounters, NoFabric, NoneInCluster } from "../parts/absent.js";
import { statusColumn, timeColumn } from "../parts/columns.js";
import { Card, Facts, Page, Problems } from "../parts/layout.js";
import { Table } from "../parts/table.js";

/**
 * @template Row
 * @typedef {import("../parts/table.js").Column<Row>} Column
 */

/** @type {(fine: unknown, yes: string, no: string) => import("../core/health.js").Verdict} */
const either = (fine, yes, no) =>
  fine ? { tone: "good", text: yes } : { tone: "warning", text: no };

/** @type {Column<Fabric>[]} */
const FABRICS = [
  { key: "name", title: "Fabric", value: ({ name }) => name },
  statusColumn(({ state }) => either(!/Held|Stale/.test(state), state, state)),
  {
    key: "kind",
    title: "Kind",
    value: ({ kind }) => (kind === "ethernet" ? "Ethernet" : "InfiniBand"),
  },
  { key: "publisher", title: "Publisher", optional: true, value: ({ publisher }) => publisher },
  {
    key: "unresolved",
    title: "Adapters with no host",
    style: "number",
    value: ({ counts }) => counts?.unresolvedAdapters ?? 0,
  },
  {
    key: "message",
    title: "Detail",
    style: "prose",
    optional: true,
    value: ({ message }) => message,
  },
];

/** @type {Column<Daemon>[]} */
const DAEMONS = [
  { key: "name", title: "Daemon", value: ({ name }) => name },
  statusColumn(({ reachable }) => either(reachable, "Answers", "Out of reach")),
  { key: "url", title: "API", style: "mono", value: ({ url }) => url },
  {
    key: "problem",
    title: "Detail",
    style: "prose",
    optional: true,
    value: ({ problem }) => problem,
  },
];

/** @type {Column<Lease>[]} */
const LEASES = [
  { key: "name", title: "Lease", value: ({ name }) => name },
  statusColumn(({ alive }) => either(alive, "Held", "Lapsed")),
  timeColumn("Renewed", ({ renewedAt }) => renewedAt),
  { key: "holder", title: "Holder", style: "prose", value: ({ holder }) => holder },
];

/** @type {Column<Traffic>[]} */
const SOURCES = [
  { key: "source", title: "Source", value: ({ fabric, source }) => `${fabric} (${source})` },
  statusColumn(({ stale, problem }) =>
    either(!stale && !problem, "Current", problem ? "Off" : "Stale"),
  ),
  {
    key: "read",
    title: "Ports read",
    style: "number",
    value: ({ ports }) => ports?.read,
    cell: ({ ports }) => ports && `${number(ports.read)} of ${number(ports.total)}`,
  },
  {
    key: "age",
    title: "Last reading",
    unit: "seconds ago",
    style: "number",
    value: ({ ageSeconds }) => ageSeconds,
    cell: ({ ageSeconds }) => ageSeconds !== undefined && `${duration(ageSeconds)} ago`,
  },
  {
    key: "problem",
    title: "Detail",
    style: "prose",
    optional: true,
    value: ({ problem }) => problem,
  },
];

/** @type {Column<[string, string]>[]} */
const OPTIONS = [
  { key: "option", title: "Option", style: "mono", value: ([name]) => name },
  { key: "value", title: "Value", style: "prose", value: ([, value]) => value },
];

/** @param {{manager: Manager}} props */
function SubnetManager({ manager: { fabric, version, portGuid, status, options } }) {
  const rows = useMemo(() => Object.entries(options ?? {}), [options]);
  const facts = [
    ["Version", version],
    ["Port GUID", html`<span class="mono">${portGuid}</span>`],
    ["Routing engine", status?.routingEngine],
    ["Standbys", status?.standbys ?? 0],
  ];
  return html`<${Card} title="OpenSM of ${fabric}" flush>
    <div class="padded"><${Facts} facts=${facts} /></div>
    <${Table} name="options" rows=${rows} columns=${OPTIONS} sort="option" nested />
  <//>`;
}

export function DaemonsView() {
  const { model, state } = useLive();
  /** @type {import("../core/api.js").Answer<Items<Daemon> & {leases: Lease[]}>} */
  const { data, error } = useApi("daemons", { everyMs: COUNTERS_MS });
  const traffic = useCounters("daemons/traffic");
  /** @type {{items?: Manager[]}} */
  const managers = useCounters(
    model.fabrics.some(({ kind }) => kind === "infiniband") ? "daemons/manager" : null,
  );
  /** @type {(title: string, rows: unknown[] | undefined, columns: Column<any>[], empty: Content) => Content} */
  const card = (title, rows, columns, empty) =>
    rows &&
    html`<${Card} title=${title} flush><${Table} name=${title.toLowerCase()} rows=${rows} columns=${columns} nested empty=${empty} /><//>`;

  return html`<${Page} title="Daemons" about="Unifabric's own state. This view is served by release ${state.version}.">
    <${Problems} problems=${[error, ...((state.daemons && data?.problems) || [])]} />
    ${card("Fabrics", model.fabrics, FABRICS, html`<${NoFabric} />`)}
    ${card("Daemons", data?.items, DAEMONS, html`<${NoneInCluster} icon="pulse" title="No daemon is known">None has published the address of its API.<//>`)}
    ${state.source === "cluster" && card("Leases", data?.leases, LEASES, html`<${NoneInCluster} icon="pulse" title="No Leases">No daemon has run in this cluster.<//>`)}
    ${card("Counters", traffic.items, SOURCES, html`<${NoCounters} problems=${traffic.problems} />`)}
    ${managers.items?.map((manager) => html`<${SubnetManager} manager=${manager} />`)}
  <//>`;
}
