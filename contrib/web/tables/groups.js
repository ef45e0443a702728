import { someOf } from "../core/format.js";
import { groupVerdict } from "../core/health.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { FABRIC_COLUMN, statusColumn } from "../parts/columns.js";
import { Card, Empty, Page } from "../parts/layout.js";
import { GroupLink } from "../parts/links.js";
import { Table } from "../parts/table.js";

/** @type {(key: "hosts" | "leaves", title: string) => import("../parts/table.js").Column<Record<"hosts" | "leaves", {name: string}[]>>} */
const namesColumn = (key, title) => ({
  key,
  title,
  value: (row) => row[key].map(({ name }) => name).join(" "),
  cell: (row) =>
    someOf(
      row[key].map(({ name }) => name),
      1,
    ),
});

/** @type {import("../parts/table.js").Column<Domain & {hosts: Host[], leaves: Switch[]}>[]} */
const COLUMNS = [
  {
    key: "name",
    title: "Group",
    value: ({ name }) => name,
    cell: ({ name }) => html`<${GroupLink} name=${name} />`,
  },
  statusColumn(({ hosts }) => groupVerdict(hosts)),
  {
    key: "healthy",
    title: "Healthy",
    style: "number",
    value: ({ hosts }) => hosts.filter(({ healthy }) => healthy).length,
  },
  { key: "size", title: "Of", style: "number", value: ({ hosts }) => hosts.length },
  namesColumn("hosts", "Hosts"),
  namesColumn("leaves", "Leaves"),
  {
    key: "parent",
    title: "Pod",
    style: "mono",
    facet: true,
    optional: true,
    value: ({ parent }) => parent,
  },
  FABRIC_COLUMN,
];

export function GroupsView() {
  const { model } = useLive();
  const rows = useMemo(
    () =>
      model.domains
        .filter(({ tier }) => tier === 1)
        .map((group) => ({
          ...group,
          hosts: model.hostsByGroup.get(group.name) ?? [],
          leaves: model.switchesByDomain.get(group.name) ?? [],
        })),
    [model],
  );
  const empty = html`<${Empty} icon="group" title="No groups">
    A group takes hosts whose compute NICs are on known switches. Adapters that have no host name need <code>infiniband.hostMap</code>.
  <//>`;
  return html`<${Page} title="Groups" about="Hosts that share their leaf switches. A group's name is the label of its healthy Nodes.">
    <${Card} flush><${Table} name="groups" rows=${rows} columns=${COLUMNS} sort="hosts" empty=${empty} /><//>
  <//>`;
}
