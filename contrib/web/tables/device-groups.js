import { DeleteGroupButton, EditGroupButton, selectorText } from "../actions/device-group.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { together, useCounters, withoutDoubles } from "../core/loads.js";
import { href } from "../core/router.js";
import { NoneInCluster } from "../parts/absent.js";
import { FIGURE_COLUMNS } from "../parts/columns.js";
import { Card, Page } from "../parts/layout.js";
import { Table } from "../parts/table.js";

/** @type {import("../parts/table.js").Column<DeviceGroup & import("../parts/columns.js").Measured>[]} */
const COLUMNS = [
  {
    key: "name",
    title: "Name",
    value: ({ metadata }) => metadata.name,
    cell: ({ metadata: { name } }) => html`<a href=${href(["device-groups", name])}>${name}</a>`,
  },
  {
    key: "members",
    title: "Members",
    style: "prose",
    value: (group) =>
      [...(group.spec?.devices ?? []), ...(group.spec?.ports ?? []), selectorText(group)]
        .join(" ")
        .trim(),
  },
  ...FIGURE_COLUMNS,
  {
    key: "actions",
    title: "Actions",
    cell: (group) =>
      html`<span class="buttons"><${EditGroupButton} group=${group} /><${DeleteGroupButton} name=${group.metadata.name} /></span>`,
  },
];

/** @param {GroupTraffic} source */
const figuresOf = ({ transmitBytesPerSecond, receiveBytesPerSecond, load, congestion }) => ({
  transmit: transmitBytesPerSecond,
  receive: receiveBytesPerSecond,
  load: load?.max,
  congestion: congestion?.max,
});

export function DeviceGroupsView() {
  const { deviceGroups } = useLive();
  /** @type {{items?: GroupTraffic[]}} */
  const { items } = useCounters("daemons/groups");
  const rows = useMemo(
    () =>
      deviceGroups.map((group) => ({
        ...group,
        figures: together(
          withoutDoubles(items ?? [])
            .filter(({ name }) => name === group.metadata.name)
            .map(figuresOf),
        ),
      })),
    [deviceGroups, items],
  );
  const empty = html`<${NoneInCluster} icon="tag" title="No device groups">Make one here, or with <code>unifabric device-group set</code>.<//>`;
  return html`<${Page} title="Device groups" about="Your own sets of devices and ports. Each has charts, and can be drained or upgraded as one." tools=${html`<${EditGroupButton} />`}>
    <${Card} flush><${Table} name="device groups" rows=${rows} columns=${COLUMNS} sort="name" empty=${empty} /><//>
  <//>`;
}
