// A table that sorts, filters and exports. What the user chose is in the URL.
import { downloadCsv } from "../core/csv.js";
import { byName, number } from "../core/format.js";
import { html, useMemo } from "../core/libraries.js";
import { setQuery, useRoute } from "../core/router.js";
import { Button, FilterBox, Select } from "./controls.js";
import { Icon } from "./icon.js";
import { Empty } from "./layout.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key In the URL, KEY=VALUE keeps the rows that have this value.
 * @property {string} title
 * @property {(row: Row) => string | number | null | undefined} [value] What is sorted, searched and
 *   exported. A column without one is for buttons.
 * @property {(row: Row) => Content} [cell] What is shown, if not that.
 * @property {(row: Row) => number} [rank] What is sorted, if not that.
 * @property {string} [unit] Of the value, for the CSV.
 * @property {"number" | "mono" | "wrapped" | "prose"} [style] Numbers are sorted greatest first.
 *   Prose wraps, and takes the room that is left.
 * @property {boolean} [facet] It has a menu of its values.
 * @property {boolean} [hidden] It is only searched and exported.
 * @property {boolean} [optional] It is hidden if no row has a value.
 */

/** Beside others, a table of so few rows needs no filters. */
const FEW = 5;

/** @type {<Row>(column: Column<Row>, row: Row) => string} */
const textOf = (column, row) => String(column.value?.(row) ?? "");

/**
 * Rows that have no value come last either way.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} descending
 */
function sorted(rows, column, descending) {
  const keyed = rows.map((row) => ({ row, key: (column.rank ?? column.value)?.(row) ?? "" }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === "" || b === "") return Number(a === "") - Number(b === "");
    const order = typeof a === "number" && typeof b === "number" ? a - b : byName(`${a}`, `${b}`);
    return descending ? -order : order;
  });
  return keyed.map(({ row }) => row);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {(key: string) => string | undefined} chosen
 */
function filtered(rows, columns, chosen) {
  const words = chosen("filter")?.toLowerCase().match(/\S+/g);
  const set = columns.filter((column) => chosen(column.key));
  return rows.filter((row) => {
    if (set.some((column) => textOf(column, row) !== chosen(column.key))) return false;
    if (!words) return true;
    const text = columns
      .map((column) => textOf(column, row))
      .join("\n")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/**
 * @template Row
 * @param {{rows: Row[], column: Column<Row>, value?: string, onChange: (value: string) => void}} props
 */
function Facet({ rows, column, value, onChange }) {
  const values = useMemo(() => {
    const all = new Set([
      value ?? "",
      ...(column.facet ? rows : []).map((row) => textOf(column, row)),
    ]);
    return [...all].filter(Boolean).sort(byName);
  }, [rows, column, value]);
  if (values.length < 2 && !value) return null;
  const options = [
    { value: "", text: `${column.title}: all` },
    ...values.map((value) => ({ value, text: `${column.title}: ${value}` })),
  ];
  return html`<${Select} label=${column.title} value=${value} options=${options} onChange=${onChange} />`;
}

/**
 * @template Row
 * @param {{column: Column<Row>, sort?: string, onSort: (sort: string) => void}} props
 */
function Heading({ column: { key, title, style, value, rank }, sort, onSort }) {
  if (!value) return html`<th scope="col"><span class="unseen">${title}</span></th>`;
  const order = { [key]: "ascending", [`-${key}`]: "descending" }[sort ?? ""];
  const descend = order ? order === "ascending" : style === "number" || rank;
  return html`<th scope="col" class=${style} aria-sort=${order}>
    <button type="button" onClick=${() => onSort(descend ? `-${key}` : key)}>
      ${title}${order && html`<${Icon} name=${order === "ascending" ? "up" : "down"} />`}
    </button>
  </th>`;
}

/** @param {{page: number, size: number, count: number, onPage: (page: number) => void}} props */
function Pager({ page, size, count, onPage }) {
  const end = Math.min((page + 1) * size, count);
  return html`<div class="pager">
    <span>${number(page * size + 1)} to ${number(end)} of ${number(count)}</span>
    <${Button} icon="left" label="Previous page" disabled=${page === 0} onClick=${() => onPage(page - 1)} />
    <${Button} icon="right" label="Next page" disabled=${end === count} onClick=${() => onPage(page + 1)} />
  </div>`;
}

/**
 * @template Row
 * @param {object} props
 * @param {string} props.name Of its rows, as in "hosts". It names the CSV file too.
 * @param {Row[]} props.rows
 * @param {Column<Row>[]} props.columns Sorting is repeated whenever this or 'rows' is a new array.
 * @param {Content} props.empty Shown in its place if there are no rows.
 * @param {string} [props.sort] A column's key, with "-" before it to descend. Else as they come.
 * @param {boolean} [props.nested] It is not the view's only one, so it is shorter, and its
 *   arguments begin with its name.
 * @param {boolean} [props.searched] The view has a search box of its own.
 */
export function Table({ name, rows, columns, empty, sort: usualSort, nested, searched }) {
  const { query } = useRoute();
  const size = nested ? 12 : 50;
  const prefix = nested ? `${name}.` : "";
  /** @param {string} key */
  const chosen = (key) => query[prefix + key];
  /** @type {(key: string) => (value: string | number) => void} */
  const choose = (key) => (value) => setQuery({ [`${prefix}page`]: null, [prefix + key]: value });

  const sort = chosen("sort") ?? usualSort;
  const ordered = useMemo(() => {
    const column = columns.find(({ key }) => key === sort?.replace(/^-/, ""));
    return column ? sorted(rows, column, sort !== column.key) : rows;
  }, [rows, columns, sort]);
  const filters = JSON.stringify([chosen("filter"), ...columns.map(({ key }) => chosen(key))]);
  const kept = useMemo(() => filtered(ordered, columns, chosen), [ordered, columns, filters]);

  const shown = useMemo(
    () =>
      columns.filter(
        (column) => !column.hidden && (!column.optional || rows.some((row) => textOf(column, row))),
      ),
    [rows, columns],
  );

  if (rows.length === 0) return empty;

  const lastPage = Math.ceil(kept.length / size) - 1;
  const page = Math.max(Math.min((parseInt(chosen("page") ?? "") || 1) - 1, lastPage), 0);

  function save() {
    const exported = columns.filter((column) => column.value);
    downloadCsv(name, [
      exported.map(({ title, unit }) => (unit ? `${title} (${unit})` : title)),
      ...kept.map((row) => exported.map((column) => column.value?.(row))),
    ]);
  }

  /** @type {(column: Column<Row>, row: Row) => Content} */
  function cell(column, row) {
    if (column.cell) return column.cell(row);
    const value = column.value?.(row);
    return typeof value === "number" && column.style === "number" ? number(value) : value;
  }

  return html`<div class="table" data-table=${name}>
    <div class="toolbar" hidden=${nested && rows.length <= FEW && kept.length === rows.length}>
      ${!searched && html`<${FilterBox} label="Filter ${name}" value=${chosen("filter")} onChange=${choose("filter")} />`}
      ${columns.map(
        (column) => html`<${Facet}
          key=${column.key}
          rows=${rows}
          column=${column}
          value=${chosen(column.key)}
          onChange=${choose(column.key)}
        />`,
      )}
      <span class="count" role="status">
        ${kept.length < rows.length && `${number(kept.length)} of `}${number(rows.length)}
      </span>
      <${Button} icon="download" onClick=${save}>CSV<//>
    </div>
    <div class="scroller">
      <table aria-label=${name}>
        <thead>
          <tr>
            ${shown.map((column) => html`<${Heading} key=${column.key} column=${column} sort=${sort} onSort=${choose("sort")} />`)}
          </tr>
        </thead>
        <tbody>
          ${kept.slice(page * size, (page + 1) * size).map(
            (row) => html`<tr>
              ${shown.map((column) => html`<td class=${column.style}>${cell(column, row)}</td>`)}
            </tr>`,
          )}
        </tbody>
      </table>
    </div>
    ${kept.length === 0 && html`<${Empty} icon="search" title="No ${name} pass the filters" />`}
    ${lastPage > 0 && html`<${Pager} page=${page} size=${size} count=${kept.length} onPage=${(/** @type {number} */ n) => choose("page")(n + 1)} />`}
  </div>`;
}
