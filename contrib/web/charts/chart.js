// The history of one or two counters, for some ports.
import { useApi, withQuery } from "../core/api.js";
import { downloadCsv } from "../core/csv.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { NO_DAEMONS, sourceName } from "../core/loads.js";
import { href, setQuery, useRoute } from "../core/router.js";
import { NoCounters } from "../parts/absent.js";
import { Button, Choice } from "../parts/controls.js";
import { Card, Problems } from "../parts/layout.js";
import { counterTitle, isShare, unitOf } from "./counters.js";
import { Plot } from "./plot.js";

/** @typedef {{fabric?: string, device?: string, port?: string, group?: string}} Scope */

const HOUR = 3600;
const RANGES = {
  "1 h": HOUR,
  "6 h": 6 * HOUR,
  "24 h": 24 * HOUR,
  "7 days": 7 * 24 * HOUR,
  "30 days": 30 * 24 * HOUR,
};

export function RangeChoice() {
  const { prometheus } = useLive().state;
  const options = Object.entries(RANGES).map(([text, seconds]) => ({
    value: `${seconds}`,
    text,
    ...(seconds > HOUR &&
      !prometheus && {
        disabled: true,
        title: "The daemons keep one hour. For more, start unifabric ui with --prometheus",
      }),
  }));
  return html`<${Choice}
    label="Time"
    value=${useRoute().query.range ?? `${HOUR}`}
    options=${options}
    onChange=${(/** @type {string} */ range) => setQuery({ range })}
  />`;
}

/**
 * @param {string | undefined} counter
 * @param {Scope} scope
 * @returns {{items?: Series[], problems: string[]}}
 */
function useHistory(counter, scope) {
  const { daemons, prometheus } = useLive().state;
  const { range = HOUR } = useRoute().query;
  const askable = daemons || prometheus;
  const route = counter && askable ? withQuery("history", { counter, range, ...scope }) : null;
  const { data, error } = useApi(route, { everyMs: Number(range) > HOUR ? 60000 : 10000 });
  if (!counter || !askable) return { items: [], problems: askable ? [] : [NO_DAEMONS] };
  return error
    ? { items: data?.items ?? [], problems: [error] }
    : { items: data?.items, problems: data?.problems ?? [] };
}

/**
 * @param {Series[]} all
 * @returns {import("./plot.js").Line[]}
 */
function linesOf(all) {
  const known = all.filter(({ values }) => values.some((value) => value !== null));
  const several = new Set(known.map(sourceName)).size > 1;
  return known.flatMap(({ counter, fabric, source, start, stepSeconds, values, max, ports }) => {
    const times = values.map((_, i) => start + i * stepSeconds);
    /** @type {(name: string, figures: Figure[]) => import("./plot.js").Line} */
    const line = (name, figures) => ({
      label: several ? `${name}, ${sourceName({ fabric, source })}` : name,
      times,
      values: figures,
    });
    if (max && ports !== 1) return [line("Average", values), line("Worst port", max)];
    return line(counterTitle(counter).replace(" bytes", ""), values);
  });
}

/** @param {{title: string, counters: string[], scope: Scope, large?: boolean}} props Two counters at most, of one unit. */
export function Chart({ title, counters: [first, second], scope, large }) {
  const answers = [useHistory(first, scope), useHistory(second, scope)];
  const { range } = useRoute().query;
  const all = answers.flatMap(({ items }) => items ?? []);
  const problems = [...new Set(answers.flatMap((answer) => answer.problems))];
  const lines = linesOf(all);
  const { factor, format } = unitOf(first);

  const save = () =>
    downloadCsv(first, [
      ["Time", "Line", isShare(first) ? "Share" : "Per second"],
      ...lines.flatMap(({ label, times, values }) =>
        times.map((time, i) => [new Date(time * 1000).toISOString(), label, values[i]]),
      ),
    ]);
  const tools = large
    ? html`<${Button} icon="download" disabled=${!lines.length} onClick=${save}>CSV<//>`
    : html`<a href=${href(["charts"], { counter: first, ...scope, range })}>Any counter</a>`;

  return html`<${Card} title=${title} tools=${tools}>
    ${
      lines.length
        ? html`<${Problems} problems=${[...problems, all.some(({ incomplete }) => incomplete) && "The daemon had no memory for the history of some ports"]} />
          <${Plot}
            label=${title}
            lines=${lines.map((line) => ({ ...line, values: line.values.map((value) => value && value * factor) }))}
            format=${format}
            least=${isShare(first) ? 0.1 : 1}
            height=${large ? 420 : 170}
          />`
        : html`<${NoCounters} problems=${problems} waiting=${answers.some(({ items }) => !items)} />`
    }
  <//>`;
}

/** @param {{scope: Scope}} props The charts that a page of a port, a device or a group has. */
export function UsualCharts({ scope }) {
  const { daemons, prometheus } = useLive().state;
  if (!daemons && !prometheus)
    return html`<${Card} title="Charts"><${NoCounters} problems=${[NO_DAEMONS]} /><//>`;
  return html`<div class="section-head"><h2>Charts</h2><${RangeChoice} /></div>
    <div class="charts">
      <${Chart} title="Traffic" counters=${["transmit_bytes", "receive_bytes"]} scope=${scope} />
      <${Chart} title="Congestion" counters=${["congestion"]} scope=${scope} />
      <${Chart} title="Errors and discards" counters=${["errors", "discards"]} scope=${scope} />
    </div>`;
}
