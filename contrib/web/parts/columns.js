// Columns that several tables have.
import { bandwidth, endText, number, rate } from "../core/format.js";
import { HIGH_CONGESTION, HIGH_LOAD, SEVERITIES } from "../core/health.js";
import { html } from "../core/libraries.js";
import { Time } from "./layout.js";
import { DeviceLink, EndLink, PortLink } from "./links.js";
import { Meter, SeverityStatus, Status } from "./status.js";

/**
 * @template Row
 * @typedef {import("./table.js").Column<Row>} Column
 */

/** @type {<Row>(verdict: (row: Row) => import("../core/health.js").Verdict) => Column<Row>} */
export const statusColumn = (verdict) => ({
  key: "status",
  title: "Status",
  facet: true,
  value: (row) => verdict(row).text,
  cell: (row) => html`<${Status} ...${verdict(row)} />`,
});

/** @type {<Row>(severity: (row: Row) => Severity | undefined) => Column<Row>} */
export const severityColumn = (severity) => ({
  key: "severity",
  title: "Severity",
  facet: true,
  value: severity,
  rank: (row) => SEVERITIES.indexOf(severity(row) ?? "info"),
  cell: (row) => html`<${SeverityStatus} severity=${severity(row) ?? "info"} />`,
});

/** @type {<Row>(title: string, time: (row: Row) => string | undefined) => Column<Row>} */
export const timeColumn = (title, time) => ({
  key: "time",
  title,
  value: time,
  rank: (row) => Date.parse(time(row) ?? "") || 0,
  cell: (row) => html`<${Time} time=${time(row)} />`,
});

/** @type {<Row>(end: (row: Row) => End | undefined, key?: string, title?: string) => Column<Row>} */
export const placeColumn = (end, key = "at", title = "Where") => ({
  key,
  title,
  value: (row) => endText(end(row)),
  cell: (row) => html`<${EndLink} end=${end(row)} />`,
});

/** @type {<Row>(end: (row: Row) => End, title?: string) => Column<Row>} */
export const deviceColumn = (end, title = "Device") => ({
  key: "device",
  title,
  value: (row) => end(row).device ?? end(row).id,
  cell: (row) => html`<${DeviceLink} end=${end(row)} />`,
});

/** @type {<Row>(end: (row: Row) => End) => Column<Row>} */
export const portColumn = (end) => ({
  key: "port",
  title: "Port",
  value: (row) => end(row).port,
  cell: (row) => html`<${PortLink} end=${end(row)} />`,
});

/** @type {Column<{fabric?: string}>} It has a menu if there are several, and takes no room. */
export const FABRIC_COLUMN = {
  key: "fabric",
  title: "Fabric",
  facet: true,
  hidden: true,
  value: ({ fabric }) => fabric,
};

/** @type {Column<{width?: string, speed?: string}>} */
export const RATE_COLUMN = { key: "rate", title: "Rate", facet: true, value: rate };

/** @typedef {{figures?: import("../core/loads.js").Figures}} Measured */

/** @type {(key: keyof import("../core/loads.js").Figures, title: string, unit: string, show: (figure?: Figure) => Content) => Column<Measured>} */
const figureColumn = (key, title, unit, show) => ({
  key,
  title,
  unit,
  style: "number",
  optional: true,
  value: ({ figures }) => figures?.[key],
  cell: ({ figures }) => show(figures?.[key]),
});

export const FIGURE_COLUMNS = [
  figureColumn("transmit", "Sends", "bytes/s", bandwidth),
  figureColumn("receive", "Receives", "bytes/s", bandwidth),
  figureColumn(
    "load",
    "Load",
    "0 to 1",
    (share) => html`<${Meter} share=${share} high=${HIGH_LOAD} />`,
  ),
  figureColumn(
    "congestion",
    "Congestion",
    "0 to 1",
    (share) => html`<${Meter} share=${share} high=${HIGH_CONGESTION} />`,
  ),
  figureColumn("errors", "Errors", "last hour", number),
];
