import { html } from "../core/libraries.js";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";

/** Strokes on a grid of 16. Each tone has its own shape, so that colour is never the only sign. */
const ICONS = {
  good: `${CIRCLE}M5.25 8.25l2 2 3.5-4`,
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.1",
  minor: "M8 1.25 14.75 8 8 14.75 1.25 8zM8 5v3.5M8 10.8v.1",
  critical:
    "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4",
  unknown: `${CIRCLE}M6.2 6.4a1.8 1.8 0 1 1 2.7 1.5c-.6.4-.9.6-.9 1.2M8 11.2v.1`,
  maintenance: "M2.5 2.5h11v11h-11zM6.5 5.5v5M9.5 5.5v5",
  dashboard: "M2 2h5v6H2zM9 2h5v3H9zM2 10h5v4H2zM9 7h5v7H9z",
  map: "M6 1.75h4v3.5H6zM1.5 10.75h4v3.5h-4zM10.5 10.75h4v3.5h-4zM8 5.25V8M3.5 10.75V8h9v2.75",
  chart: "M2 2v12h12M4.5 10.5l3-4 2.5 2.5 3.5-5",
  host: "M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75h.1M4.5 11.25h.1",
  switch: "M1.5 5h13v6h-13zM4 8h.1M6.7 8h.1M9.3 8h.1M12 8h.1",
  chip: "M4 4h8v8H4zM6.5 1.5V4M9.5 1.5V4M6.5 12v2.5M9.5 12v2.5M1.5 6.5H4M1.5 9.5H4M12 6.5h2.5M12 9.5h2.5",
  port: "M2 3.5h12v7h-3v2H5v-2H2zM5.5 3.5V6M8 3.5V6M10.5 3.5V6",
  cable:
    "M1.75 1.75h3.5v4h-3.5zM10.75 10.25h3.5v4h-3.5zM3.5 5.75V11a2.25 2.25 0 0 0 4.5 0V5a2.25 2.25 0 0 1 4.5 0v5.25",
  group: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
  tag: "M2 2h5.5l6.5 6.5-5.5 5.5L2 7.5zM5 5h.1",
  key: "M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM7.2 8.8 13.5 2.5M11.5 4.5l2 2",
  copy: "M5.5 5.5H14V14H5.5zM2 10.5V2h8.5",
  bell: "M3 11.5c1-1 1-2.5 1-5a4 4 0 0 1 8 0c0 2.5 0 4 1 5zM6.5 14h3",
  clock: `${CIRCLE}M8 4.5V8l2.5 1.5`,
  pulse: "M1.5 8h3l2-5 3 10 2-5h3",
  list: "M2.5 4h11M2.5 8h11M2.5 12h7",
  checks: "M2 4.5l1.5 1.5L6 3M2 11.5l1.5 1.5L6 10M8.5 4.5H14M8.5 11.5H14",
  file: "M3.5 1.75h6l3 3v9.5h-9zM6 8h4M6 11h4",
  camera: "M1.75 4.5h3l1-2h4.5l1 2h3V13H1.75zM8 6.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14",
  download: "M8 2v8M5 7.5l3 3 3-3M2.5 13.5h11",
  upload: "M8 10.5v-8M5 5.5l3-3 3 3M2.5 13.5h11",
  theme: `${CIRCLE}M8 1.75v12.5M8 5l4.5-1M8 8.5l6-1.5M8 12l5.5-1.5`,
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  up: "M8 13V3M4.5 6.5 8 3l3.5 3.5",
  down: "M8 3v10M4.5 9.5 8 13l3.5-3.5",
  left: "M10 3.5 5.5 8l4.5 4.5",
  right: "M6 3.5 10.5 8 6 12.5",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {{name: IconName}} props */
export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;
}
