// What differs between a snapshot and the present, or another snapshot.
import { withQuery } from "../core/api.js";
import { html } from "../core/libraries.js";
import { statusColumn } from "../parts/columns.js";
import { Empty } from "../parts/layout.js";
import { PlaceText } from "../parts/links.js";
import { ListingTable, useListing } from "../tables/listing.js";

/** @type {Record<string, Tone>} */
export const CHANGE_TONES = {
  removed: "critical",
  degraded: "critical",
  moved: "warning",
  replaced: "warning",
  added: "good",
  recovered: "good",
  renamed: "info",
  changed: "info",
};

/** @type {import("../parts/table.js").Column<Change>[]} */
const COLUMNS = [
  {
    ...statusColumn((/** @type {Change} */ { kind }) => ({ tone: CHANGE_TONES[kind], text: kind })),
    title: "Change",
  },
  { key: "type", title: "Of", facet: true, value: ({ type }) => type },
  {
    key: "subject",
    title: "Subject",
    value: ({ subject }) => subject,
    cell: ({ subject, at }) => html`<${PlaceText} end=${at}>${subject}<//>`,
  },
  { key: "before", title: "Before", style: "wrapped", value: ({ before }) => before },
  { key: "after", title: "After", style: "wrapped", value: ({ after }) => after },
];

/**
 * A hook. With no 'from' it asks nothing, and with no 'to' it compares with the present.
 * @param {string} [from]
 * @param {string} [to]
 * @returns {import("../core/api.js").Answer<Changes>}
 */
export const useChanges = (from, to) => useListing(from ? withQuery("diff", { from, to }) : null);

/** @param {{from: string, to?: string}} props */
export function ChangeTable({ from, to }) {
  return html`<${ListingTable}
    title="From ${from} to ${to ?? "the present"}"
    answer=${useChanges(from, to)}
    list="changes"
    name="changes"
    columns=${COLUMNS}
    empty=${html`<${Empty} icon="good" title="Nothing has changed" />`}
  />`;
}
