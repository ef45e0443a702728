import { html } from "../core/libraries.js";
import { deviceColumn, FABRIC_COLUMN, portColumn } from "../parts/columns.js";
import { Page } from "../parts/layout.js";
import { FromPlugin, ListingTable, useListing } from "./listing.js";

/** @type {import("../parts/table.js").Column<VirtualPort>[]} */
const COLUMNS = [
  { key: "alias", title: "Alias GUID", style: "mono", value: ({ aliasGUID }) => aliasGUID },
  deviceColumn((port) => port),
  portColumn((port) => port),
  FABRIC_COLUMN,
  { key: "guid", title: "Port GUID", style: "mono", value: ({ guid }) => guid },
  { key: "lid", title: "LID", style: "number", value: ({ lid }) => lid, cell: ({ lid }) => lid },
];

export function VirtualPortsView() {
  const answer = useListing("vports");
  const empty = html`<${FromPlugin} icon="copy" title="No virtual ports are known" />`;
  return html`<${Page} title="Virtual ports" about="The alias GUIDs that OpenSM has registered, as for SR-IOV functions.">
    <${ListingTable} answer=${answer} list="vports" name="virtual ports" columns=${COLUMNS} empty=${empty} />
  <//>`;
}
