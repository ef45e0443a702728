import { html } from "../core/libraries.js";
import { severityColumn } from "../parts/columns.js";
import { Empty, Page } from "../parts/layout.js";
import { PlaceText } from "../parts/links.js";
import { Status } from "../parts/status.js";
import { ListingTable, useListing } from "../tables/listing.js";

/** @type {import("../parts/table.js").Column<Finding>[]} */
export const FINDING_COLUMNS = [
  {
    ...severityColumn((/** @type {Finding} */ { severity }) => severity),
    value: ({ unknown, severity }) => (unknown ? "not checked" : severity),
    cell: ({ unknown, severity }) =>
      html`<${Status} tone=${unknown ? "unknown" : severity} text=${unknown ? "not checked" : severity} />`,
  },
  { key: "check", title: "Check", facet: true, value: ({ check }) => check },
  {
    key: "subject",
    title: "Where",
    value: ({ subject }) => subject,
    cell: ({ subject, at }) => html`<${PlaceText} end=${at}>${subject}<//>`,
  },
  {
    key: "message",
    title: "Finding",
    style: "prose",
    value: ({ message }) => message,
    cell: ({ message, remedy }) =>
      html`${message}${remedy && html`<p class="muted">${remedy}</p>`}`,
  },
  { key: "remedy", title: "Remedy", hidden: true, value: ({ remedy }) => remedy },
];

export function ChecksView() {
  return html`<${Page} title="Checks" about="Whether the fabric is built and routed right. Each link, switch and host is compared with its peers.">
    <${ListingTable}
      answer=${useListing("check")}
      list="findings"
      name="findings"
      columns=${FINDING_COLUMNS}
      empty=${html`<${Empty} icon="good" title="Nothing was found" />`}
    />
  <//>`;
}
