import { stateVerdict } from "../core/health.js";
import { html, useCallback } from "../core/libraries.js";
import { useLoads } from "../core/loads.js";
import { NoFabric } from "../parts/absent.js";
import {
  deviceColumn,
  FABRIC_COLUMN,
  FIGURE_COLUMNS,
  placeColumn,
  portColumn,
  RATE_COLUMN,
  statusColumn,
} from "../parts/columns.js";
import { Page } from "../parts/layout.js";
import { ListingTable, useListing } from "./listing.js";

/** @type {import("../parts/table.js").Column<InventoryPort & import("../parts/columns.js").Measured>[]} */
export const PORT_COLUMNS = [
  portColumn((port) => port),
  statusColumn(stateVerdict),
  RATE_COLUMN,
  placeColumn(({ peer }) => peer, "peer", "Leads to"),
  ...FIGURE_COLUMNS,
  FABRIC_COLUMN,
];

/** @type {typeof PORT_COLUMNS} */
const COLUMNS = [
  deviceColumn((port) => port),
  ...PORT_COLUMNS,
  { key: "kind", title: "Kind", facet: true, hidden: true, value: ({ kind }) => kind },
  {
    key: "lid",
    title: "LID",
    style: "number",
    optional: true,
    value: ({ lid }) => lid,
    cell: ({ lid }) => lid,
  },
  { key: "guid", title: "GUID", hidden: true, value: ({ guid }) => guid },
];

export function PortsView() {
  const loads = useLoads();
  const prepare = useCallback(
    (/** @type {InventoryPort[]} */ ports) =>
      ports.map((port) => ({ ...port, figures: loads.at(port.fabric, port) })),
    [loads],
  );
  return html`<${Page} title="Ports">
    <${ListingTable} answer=${useListing("ports")} list="ports" name="ports" prepare=${prepare} columns=${COLUMNS} empty=${html`<${NoFabric} />`} />
  <//>`;
}
