import { FirmwareButton } from "../actions/firmware.js";
import { stateVerdict } from "../core/health.js";
import { html } from "../core/libraries.js";
import { NoFabric } from "../parts/absent.js";
import { deviceColumn, FABRIC_COLUMN, statusColumn } from "../parts/columns.js";
import { Page } from "../parts/layout.js";
import { ListingTable, useListing } from "./listing.js";

/** @type {import("../parts/table.js").Column<InventoryDevice>[]} */
const COLUMNS = [
  deviceColumn(({ name, id, kind }) => ({ device: name, id, kind })),
  { key: "adapter", title: "Adapter", optional: true, value: ({ rdmaDevice }) => rdmaDevice },
  { key: "kind", title: "Kind", facet: true, value: ({ kind }) => kind },
  statusColumn(stateVerdict),
  FABRIC_COLUMN,
  { key: "model", title: "Model", facet: true, value: ({ model }) => model },
  { key: "firmware", title: "Firmware", facet: true, value: ({ firmware }) => firmware },
  { key: "psid", title: "PSID", value: ({ psid }) => psid },
  { key: "id", title: "GUID", style: "mono", value: ({ id }) => id },
];

export function FirmwareView() {
  return html`<${Page} title="Firmware" about="Every switch and adapter. Versions come from the OpenSM plugin and the hooks, and a scan has none." tools=${html`<${FirmwareButton} />`}>
    <${ListingTable} answer=${useListing("devices")} list="devices" name="devices" columns=${COLUMNS} empty=${html`<${NoFabric} />`} />
  <//>`;
}
