import { withQuery } from "../core/api.js";
import { html, useMemo } from "../core/libraries.js";
import { useCounters } from "../core/loads.js";
import { setQuery, useRoute } from "../core/router.js";
import { statusColumn, timeColumn } from "../parts/columns.js";
import { Choice, FilterBox, Select } from "../parts/controls.js";
import { Card, Empty, Loading, Page, Problems } from "../parts/layout.js";
import { Table } from "../parts/table.js";

/** @typedef {{daemon?: string, time?: string, level: string, text: string}} Line */

const LOGS = [
  { value: "unifabric", text: "Unifabric" },
  { value: "opensm", text: "OpenSM" },
];
const LEVELS = [
  { value: "", text: "Every level" },
  { value: "info", text: "Info or worse" },
  { value: "warning", text: "Warnings or worse" },
  { value: "error", text: "Errors" },
];

/** @type {Record<string, Tone | undefined>} */
const TONES = { error: "critical", warning: "warning", info: "info" };

/** @type {import("../parts/table.js").Column<Line>[]} */
const COLUMNS = [
  timeColumn("Time", ({ time }) => time),
  {
    ...statusColumn((/** @type {Line} */ { level }) => ({
      tone: TONES[level] ?? "unknown",
      text: level,
    })),
    title: "Level",
    facet: false,
  },
  { key: "daemon", title: "Daemon", facet: true, optional: true, value: ({ daemon }) => daemon },
  {
    key: "line",
    title: "Line",
    style: "prose",
    value: ({ text }) => text,
    cell: ({ text }) => html`<span class="mono name">${text}</span>`,
  },
];

export function LogsView() {
  const { of = "unifabric", level, text } = useRoute().query;
  /** @type {{items?: Log[], problems: string[]}} */
  const { items, problems } = useCounters(
    withQuery("daemons/log", { of, level, text, limit: 500 }),
  );
  const rows = useMemo(
    () =>
      items?.flatMap(({ daemon, lines = [] }) =>
        lines.map((line) => ({ ...line, daemon: items.length > 1 ? daemon : undefined })).reverse(),
      ),
    [items],
  );
  const tools = html`<${FilterBox} label="Search the log" value=${text} onChange=${(/** @type {string} */ text) => setQuery({ text, page: null })} />
    <${Select} label="Level" value=${level} options=${LEVELS} onChange=${(/** @type {string} */ level) => setQuery({ level, page: null })} />
    <${Choice} label="Log" value=${of} options=${LOGS} onChange=${(/** @type {string} */ of) => setQuery({ of, page: null })} />`;
  const empty = html`<${Empty} icon="list" title="No lines" problems=${problems}>
    ${!problems.length && (level || text ? "None passes the filters." : "No daemon in reach has this log. OpenSM's comes from the plugin.")}
  <//>`;

  return html`<${Page} title="Logs" about="The last lines of the daemons in reach, newest first." tools=${tools}>
    <${Problems} problems=${rows?.length ? problems : []} />
    <${Card} flush>
      ${rows ? html`<${Table} name="lines" rows=${rows} columns=${COLUMNS} sort="-time" searched empty=${empty} />` : html`<${Loading} />`}
    <//>
  <//>`;
}
