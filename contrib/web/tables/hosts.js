import { hostVerdict } from "../core/health.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useLoads } from "../core/loads.js";
import { NoFabric } from "../parts/absent.js";
import { deviceColumn, FIGURE_COLUMNS, statusColumn } from "../parts/columns.js";
import { Card, Page } from "../parts/layout.js";
import { GroupLink } from "../parts/links.js";
import { Table } from "../parts/table.js";

/** @type {(key: string, title: string, counts: (nic: Nic) => boolean) => import("../parts/table.js").Column<Host>} */
const nicColumn = (key, title, counts) => ({
  key,
  title,
  style: "number",
  optional: true,
  value: ({ nics }) => nics.filter(counts).length || null,
});

/** @type {import("../parts/table.js").Column<Host & import("../parts/columns.js").Measured>[]} */
const COLUMNS = [
  deviceColumn(({ name }) => ({ device: name, kind: "host" }), "Host"),
  statusColumn(hostVerdict),
  {
    key: "group",
    title: "Group",
    facet: true,
    value: ({ group }) => group,
    cell: ({ group }) => html`<${GroupLink} name=${group} />`,
  },
  nicColumn("compute", "NICs", ({ role }) => role === "compute"),
  nicColumn("storage", "Storage NICs", ({ role }) => role === "storage"),
  nicColumn("down", "Down", ({ state }) => state === "down"),
  ...FIGURE_COLUMNS,
  { key: "node", title: "Node", hidden: true, value: ({ node }) => node },
  { key: "detail", title: "Detail", hidden: true, value: ({ detail }) => detail },
];

/** @param {{hosts: Host[], nested?: boolean}} props */
export function HostTable({ hosts, nested }) {
  const loads = useLoads();
  const rows = useMemo(
    () => hosts.map((host) => ({ ...host, figures: loads.of(host.name) })),
    [hosts, loads],
  );
  return html`<${Table} name="hosts" rows=${rows} columns=${COLUMNS} sort="device" nested=${nested} empty=${html`<${NoFabric} />`} />`;
}

export function HostsView() {
  return html`<${Page} title="Hosts"><${Card} flush><${HostTable} hosts=${useLive().model.hosts} /><//><//>`;
}
