import { stateVerdict } from "../core/health.js";
import { html } from "../core/libraries.js";
import { isCable } from "../core/model.js";
import { NoFabric } from "../parts/absent.js";
import { FABRIC_COLUMN, placeColumn, RATE_COLUMN, statusColumn } from "../parts/columns.js";
import { Page } from "../parts/layout.js";
import { ListingTable, useListing } from "./listing.js";

/** @param {Module} [module] */
export const lengthOf = (module) =>
  module?.lengthCentimeters ? `${module.lengthCentimeters / 100} m` : undefined;

/**
 * What either end's module says. Transceivers differ.
 * @type {(key: string, title: string, read: (module?: Module) => string | undefined, facet?: boolean) => import("../parts/table.js").Column<InventoryCable>}
 */
const moduleColumn = (key, title, read, facet) => ({
  key,
  title,
  facet,
  optional: true,
  value: ({ a, b }) => [...new Set([read(a.module), read(b.module)])].filter(Boolean).join(", "),
});

/** @type {import("../parts/table.js").Column<InventoryCable>[]} */
const COLUMNS = [
  placeColumn(({ a }) => a, "a", "One end"),
  placeColumn(({ b }) => b, "b", "Other end"),
  statusColumn(stateVerdict),
  RATE_COLUMN,
  FABRIC_COLUMN,
  moduleColumn("type", "Type", (module) => module?.kind, true),
  moduleColumn("length", "Length", lengthOf),
  moduleColumn("vendor", "Vendor", (module) => module?.vendor, true),
  moduleColumn("part", "Part", (module) => module?.partNumber, true),
  moduleColumn("serial", "Serial number", (module) => module?.serialNumber),
];

/** @param {InventoryCable[]} links */
const realCables = (links) => links.filter(isCable);

export function CablesView() {
  const answer = useListing("cables");
  const unread = answer.data?.cables.every(
    (/** @type {InventoryCable} */ { a, b }) => !a.module && !b.module,
  );
  const about =
    unread &&
    "No module has been read. Types and serial numbers come from the OpenSM plugin and the hooks, every metrics.cableInterval.";
  return html`<${Page} title="Cables" about=${about}>
    <${ListingTable} answer=${answer} list="cables" name="cables" prepare=${realCables} columns=${COLUMNS} empty=${html`<${NoFabric} />`} />
  <//>`;
}
