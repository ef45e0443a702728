import { d3 } from "./libraries.js";

/**
 * An apostrophe goes before whatever a spreadsheet would run as a formula, as in the CLI's CSV.
 * @param {string | number | null | undefined} value
 */
function cell(value) {
  return typeof value === "string" ? value.replace(/^(?=\s*[=+\-@])/, "'") : String(value ?? "");
}

/**
 * @param {string} name The file's, without its ending.
 * @param {(string | number | null | undefined)[][]} rows
 */
export function downloadCsv(name, rows) {
  const text = `${d3.csvFormatRows(rows.map((row) => row.map(cell)))}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}
