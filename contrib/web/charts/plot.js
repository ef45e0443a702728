// Lines over time, drawn by uPlot.
import { d3, html, uPlot, useLayoutEffect, useRef } from "../core/libraries.js";
import { styleValue, useTheme } from "../core/theme.js";

/** @typedef {{label: string, times: number[], values: Figure[]}} Line */

/** Lines differ by these as well as by their colour. */
const DASHES = [[], [6, 4], [2, 3], [10, 3, 2, 3]];

const SHORTEST_SECONDS = 600;

/** Between the ticks of the time axis, in seconds. */
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 7200, 14400].map(
  (minutes) => minutes * 60,
);

const clock = d3.timeFormat("%H:%M");
const day = d3.timeFormat("%b %-d");

/**
 * @param {string[]} labels
 * @param {(value: Figure) => string} format
 * @param {number} least The axis reaches at least that far.
 * @returns {Omit<import("uplot").Options, "width" | "height">}
 */
function options(labels, format, least) {
  const line = { stroke: styleValue("line"), width: 1 };
  const axis = {
    stroke: styleValue("muted"),
    font: `11px ${styleValue("font")}`,
    grid: line,
    ticks: { show: false },
  };
  /** @param {number} seconds */
  const tick = (seconds) =>
    (clock(new Date(seconds * 1000)) === "00:00" ? day : clock)(new Date(seconds * 1000));

  return {
    cursor: { y: false, drag: { x: false } },
    legend: { markers: { dash: (_, i) => ((i - 1) % DASHES.length ? "dashed" : "solid") } },
    scales: {
      x: { range: (plot, _, last) => [firstShown(plot, last), last] },
      y: { range: (_, __, most) => [0, d3.nice(0, Math.max(most ?? 0, least), 4)[1]] },
    },
    axes: [
      { ...axis, size: 26, space: 70, incrs: STEPS, values: (_, ticks) => ticks.map(tick) },
      { ...axis, size: 68, space: 32, values: (_, ticks) => ticks.map(format) },
    ],
    series: [
      {
        label: "Time",
        value: (_, seconds) =>
          seconds ? `${day(new Date(seconds * 1000))} ${clock(new Date(seconds * 1000))}` : "",
      },
      ...labels.map((label, i) => {
        const stroke = styleValue(`series-${(i % DASHES.length) + 1}`);
        return {
          label,
          stroke,
          width: 1.8,
          dash: DASHES[i % DASHES.length],
          fill: i ? undefined : `${stroke}18`,
          // A reading with no neighbour would make no line.
          points: { show: false, size: 5, fill: stroke, filter: lonePoints },
          /** @type {(plot: import("uplot"), value: Figure, series: number, place: number | null) => string} */
          value: (plot, value, series, place) =>
            format(
              place === null
                ? ([...plot.data[series]].findLast((each) => each != null) ?? null)
                : value,
            ),
        };
      }),
    ],
  };
}

/**
 * The time before the first reading is left out, as after a daemon has started.
 * @type {(plot: import("uplot"), last: number) => number}
 */
function firstShown({ data: [times = [], ...lines] }, last) {
  const first = [...times].find((_, i) => lines.some((values) => values[i] != null));
  return Math.min(first ?? last, last - SHORTEST_SECONDS);
}

/** @type {(plot: import("uplot"), series: number) => number[]} */
function lonePoints(plot, series) {
  const values = plot.data[series];
  return d3
    .range(values.length)
    .filter((i) => values[i] != null && values[i - 1] == null && values[i + 1] == null);
}

/** @param {{lines: Line[], format: (value: Figure) => string, least: number, height: number, label: string}} props */
export function Plot({ lines, format, least, height, label }) {
  const holder = useRef(/** @type {HTMLDivElement | null} */ (null));
  const plot = useRef(/** @type {import("uplot") | null} */ (null));
  const theme = useTheme();
  const labels = lines.map((line) => line.label);

  useLayoutEffect(() => {
    const element = /** @type {HTMLDivElement} */ (holder.current);
    const size = () => ({ width: element.clientWidth, height });
    const made = (plot.current = new uPlot(
      { ...options(labels, format, least), ...size() },
      undefined,
      element,
    ));
    const sizes = new ResizeObserver(() => made.setSize(size()));
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, [theme, label, labels.join("\n")]);
  useLayoutEffect(() =>
    plot.current?.setData(uPlot.join(lines.map(({ times, values }) => [times, values]))),
  );

  return html`<div class="plot" role="group" aria-label=${label} ref=${holder} />`;
}
