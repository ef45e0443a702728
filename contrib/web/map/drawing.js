// The domains, with their devices and cables. What can be chosen has its name in data-select.
import { number } from "../core/format.js";
import { d3, html, useMemo } from "../core/libraries.js";
import { linkId } from "../core/model.js";
import { BUS, LETTER, TITLE } from "./layout.js";
import { family, hasRows, sizeOf, titleOf } from "./tree.js";

/** @typedef {import("./grades.js").Grade} Grade */
/** @typedef {import("./grades.js").Grader} Grader */
/** @typedef {import("./layout.js").Frame} Frame */
/** @typedef {import("./layout.js").Layout} Layout */

const MOST_NOTABLE = 40;

/**
 * Names differ at their ends more than in the middle.
 * @param {string} text
 * @param {number} width
 */
function clip(text, width) {
  const room = Math.floor(width / LETTER);
  const head = Math.floor(room / 3);
  return text.length <= room ? text : `${text.slice(0, head)}…${text.slice(head + 1 - room)}`;
}

/**
 * What there are thousands of has no transform, since each would be painted by itself.
 * @type {(grade: Grade, x: number, y: number) => Content}
 */
export const mark = ({ name, shape }, x, y) =>
  html`<path class="mark ${name}" d="M${x},${y}${shape}" />`;

/**
 * @param {string} kind
 * @param {string} key
 * @param {import("./layout.js").Area & {named: boolean, rail?: string}} spot
 * @param {string} name
 * @param {Grade} grade
 */
function device(kind, key, { x, y, width, height, named, rail }, name, grade) {
  const middle = y + height / 2;
  return html`<g key=${key} class="${kind} ${grade.name}" data-select="device:${key}">
    <rect x=${x} y=${y} width=${width} height=${height} rx=${named ? 5 : kind === "switch" ? 2 : 6} />
    ${mark(grade, x + (named ? 10 : width / 2), middle)}
    ${named && html`<text x=${x + 19} y=${rail ? middle - 2 : middle + 4}>${clip(name, width - 20)}</text>`}
    ${named && rail && html`<text class="note" x=${x + 19} y=${middle + 10}>${clip(rail, width - 12)}</text>`}
  </g>`;
}

/** @type {(spots: import("./layout.js").SwitchSpot[], grader: Grader) => Content} */
const switchesAt = (spots, grader) =>
  spots.map((spot) =>
    device("switch", spot.device.id, spot, spot.device.name, grader.switch(spot.device)),
  );

/** @param {{band: import("./layout.js").Band, grader: Grader}} props */
function Band({ band: { x, y, width, height, label, rails, switches }, grader }) {
  const content = useMemo(
    () => html`<rect class="plate" width=${width} height=${height} rx="6" />
      <text class="note" x="8" y="15">${label}</text>
      ${rails.map(({ x, y, text }) => html`<text class="note" x=${x} y=${y}>${text}</text>`)}
      <g>${switchesAt(switches, grader)}</g>`,
    [width, height, grader],
  );
  return html`<g class="band" transform="translate(${x},${y})">${content}</g>`;
}

/**
 * @param {Frame} frame
 * @param {Grader} grader
 */
function devices({ branch, switches, rows, cells }, grader) {
  const bottom = d3.max(cells, ({ y }) => y);
  const right = d3.max(cells, ({ x }) => x);
  const grid = bottom && [
    ...switches.map(({ x, y, width, height }) => `M${x + width / 2},${y + height}V${bottom}`),
    ...rows.map(({ x, y, width, height }) => `M${x + width},${y + height / 2}H${right}`),
  ];
  return html`${grid && html`<path class="grid" d=${grid.join("")} />`}
    ${switchesAt(switches, grader)}
    ${rows.map((spot) => {
      const guest = branch.kind === "group" && spot.row.host?.group !== branch.name;
      return device(
        guest ? "host guest" : "host",
        spot.row.key,
        spot,
        spot.row.key,
        grader.row(spot.row),
      );
    })}
    ${cells.map(({ link, x, y }) => {
      const { name, shape } = grader.link(link);
      return html`<path class="mark cell ${name}" data-select="link:${linkId(link)}" d="M${x},${y}${shape}" />`;
    })}`;
}

/**
 * The lines from a domain's switches to its children, each of which stands for a child's uplinks.
 * @param {Frame} frame
 * @param {Grader} grader
 */
function bundles({ bands, children }, grader) {
  const joined = children.filter(({ branch }) => branch.uplinks.length);
  if (!bands.length || !joined.length) return null;
  const middle = bands[0].x + bands[0].width / 2;
  const lines = d3.groups(joined, ({ y }) => y - BUS);
  const side = children[0].x - 11;
  const bus = lines.map(([y, line], i) => {
    const drops = line.map(({ x, width }) => x + width / 2);
    const ends = [...drops, ...(i ? [] : [middle]), ...(lines.length > 1 ? [side] : [])];
    return `M${d3.min(ends)},${y}H${d3.max(ends)}${i ? `M${side},${lines[0][0]}V${y}` : ""}`;
  });

  return html`<path class="bus" d="M${middle},${bands[0].y + 1}V${lines[0][0]}${bus.join("")}" />
    ${joined.map(({ x, y, width, branch: { id, uplinks } }) => {
      const grade = grader.bundle(uplinks);
      const down = uplinks.filter(({ state }) => state === "down").length;
      const count = `${down ? `${number(uplinks.length - down)} of ` : ""}${number(uplinks.length)}`;
      const text = grader.figure(uplinks) || count;
      const half = (text.length * LETTER + 24) / 2;
      return html`<g key=${id} class="bundle ${grade.name}" data-select="uplinks:${id}" transform="translate(${x + width / 2},${y - BUS / 2})">
        <path class="wire ${grade.name}" d="M0,${-BUS / 2}v${BUS}" />
        <rect x=${-half} y="-8" width=${2 * half} height="16" rx="8" />
        ${mark(grade, 9 - half, 0)}<text x=${17 - half} y="4">${text}</text>
      </g>`;
    })}`;
}

/** @param {{branch: import("./tree.js").Branch, size: string, grader: Grader}} props */
function Summary({ branch, size, grader }) {
  const grade = useMemo(
    () => grader.bundle(family(branch).flatMap(({ links }) => links)),
    [branch, grader],
  );
  return html`${mark(grade, 17, TITLE + 18)}<text class="note" x="30" y=${TITLE + 22}>${size}</text>`;
}

/** @param {{frame: Frame, grader: Grader}} props */
function Domain({ frame, grader }) {
  const { branch, open, x, y, width, height, bands } = frame;
  const low = hasRows(branch);
  const { title, size } = useMemo(
    () => ({ title: titleOf(branch), size: sizeOf(branch) }),
    [branch],
  );
  // A group looks the same wherever it is put, so opening one does not draw the others anew.
  const content = useMemo(() => devices(frame, grader), [branch, open, grader]);

  return html`<g class="domain ${branch.kind} ${low ? "" : "upper"}" transform="translate(${x},${y})">
    <rect class="frame" data-select="domain:${branch.id}" width=${width} height=${height} rx="8" />
    <g
      class="toggle"
      data-toggle=${branch.id}
      role="button"
      tabindex="0"
      aria-expanded=${open}
      aria-label="${title}, ${size}"
      transform="translate(6,${low ? height - TITLE + 5 : 5})"
    >
      <rect width=${Math.min(title.length * LETTER + 30, width - 12)} height="20" rx="4" />
      <path d="M5,4.5h11v11h-11zM8,10h5${open ? "" : "M10.5,7.5v5"}" />
      <text x="22" y="14">${clip(title, width - 32)}</text>
    </g>
    ${!low && open && width > (title + size).length * LETTER + 50 && html`<text class="note end" x=${width - 12} y="19">${size}</text>`}
    ${!low && !open && html`<${Summary} branch=${branch} size=${size} grader=${grader} />`}
    ${frame.bundled && bundles(frame, grader)}
    ${bands.map((band) => html`<${Band} band=${band} grader=${grader} />`)}
    ${content}
    ${frame.children.map((child) => html`<${Domain} key=${child.branch.id} frame=${child} grader=${grader} />`)}
  </g>`;
}

/**
 * The cables that are in no grid and no bundle, and the worst of those that are in a bundle.
 * @param {Layout} layout
 * @param {Grader} grader
 */
function singleLinks({ roots }, grader) {
  /** @type {(frame: Frame) => Frame[]} */
  const opened = (frame) => (frame.open ? [frame, ...frame.children.flatMap(opened)] : []);
  const frames = roots.flatMap(opened);
  const plain = frames.flatMap(({ branch, bundled }) =>
    bundled ? [] : branch.links.filter(({ b }) => !hasRows(branch) || b.kind === "switch"),
  );
  const notable = frames.flatMap(({ branch, bundled }) =>
    bundled ? branch.links.filter((link) => grader.notable(grader.link(link))) : [],
  );
  return d3.sort([...plain, ...(notable.length <= MOST_NOTABLE ? notable : [])], (link) =>
    Math.abs(grader.link(link).rank),
  );
}

/** @param {{layout: Layout, grader: Grader}} props */
export function Drawing({ layout, grader }) {
  return useMemo(
    () => html`<g class="drawing">
      ${layout.roots.map((root) => html`<${Domain} key=${root.branch.id} frame=${root} grader=${grader} />`)}
      ${singleLinks(layout, grader).map((link) => {
        const [id, d] = [linkId(link), layout.wire(link)];
        return html`<g key=${id} data-select="link:${id}">
          <path class="reach" d=${d} /><path class="wire ${grader.link(link).name}" d=${d} />
        </g>`;
      })}
    </g>`,
    [layout, grader],
  );
}
