import { someOf } from "../core/format.js";
import { html } from "../core/libraries.js";
import { href } from "../core/router.js";
import { deviceColumn, FABRIC_COLUMN, portColumn } from "../parts/columns.js";
import { Page } from "../parts/layout.js";
import { FromPlugin, ListingTable, useListing } from "./listing.js";

/** @type {import("../parts/table.js").Column<Partition>[]} */
const PARTITIONS = [
  {
    key: "pkey",
    title: "P_Key",
    value: ({ pkey }) => pkey,
    cell: ({ pkey }) =>
      html`<a class="mono" href=${href(["pkeys"], { "members.pkey": pkey })}>${pkey}</a>`,
  },
  { key: "name", title: "Name", value: ({ name }) => name },
  FABRIC_COLUMN,
  { key: "full", title: "Full members", style: "number", value: ({ fullMembers }) => fullMembers },
  {
    key: "limited",
    title: "Limited members",
    style: "number",
    value: ({ limitedMembers }) => limitedMembers,
  },
  {
    key: "hosts",
    title: "Hosts",
    style: "prose",
    value: ({ hosts }) => hosts?.join(" "),
    cell: ({ hosts = [] }) => someOf(hosts, 6),
  },
];

/** @type {import("../parts/table.js").Column<PartitionMember>[]} */
const MEMBERS = [
  { key: "pkey", title: "P_Key", style: "mono", facet: true, value: ({ pkey }) => pkey },
  { key: "name", title: "Name", value: ({ name }) => name },
  deviceColumn((member) => member),
  portColumn((member) => member),
  FABRIC_COLUMN,
  {
    key: "membership",
    title: "Membership",
    facet: true,
    value: ({ full }) => (full ? "Full" : "Limited"),
  },
  { key: "guid", title: "Port GUID", style: "mono", value: ({ guid }) => guid },
];

export function PartitionsView() {
  const partitions = useListing("pkeys");
  const any = partitions.data?.pkeys.length > 0;
  const members = useListing(any ? "pkeys?members=true" : null);
  const empty = html`<${FromPlugin} icon="key" title="No partitions are known" />`;

  return html`<${Page} title="P_Keys" about="InfiniBand partitions, by the tables that OpenSM has set in the adapters.">
    <${ListingTable} answer=${partitions} list="pkeys" name="partitions" columns=${PARTITIONS} empty=${empty} />
    ${any && html`<${ListingTable} title="Members" answer=${members} list="members" name="members" columns=${MEMBERS} nested />`}
  <//>`;
}
