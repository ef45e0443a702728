// Where everything is drawn. A domain is a frame, with its switches by tier and rail above its
// children. An open group is a grid: a column for each leaf, a row for each host, and a mark where a
// cable joins the two. So no host's cable crosses another.
import { plural, tierName } from "../core/format.js";
import { d3 } from "../core/libraries.js";
import { deviceKey } from "../core/model.js";
import { hasRows, titleOf } from "./tree.js";

/** @typedef {import("./tree.js").Branch} Branch */
/** @typedef {import("./tree.js").Row} Row */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {Area & {device: Switch, rail?: string, named: boolean}} SwitchSpot */
/** @typedef {Area & {row: Row, named: boolean}} RowSpot */
/** @typedef {Area & {label: string, switches: SwitchSpot[], rails: {x: number, y: number, text: string}[]}} Band */

/**
 * A branch's picture. All that is in it is placed from its own top left corner.
 * @typedef {object} Picture
 * @property {Branch} branch
 * @property {boolean} open
 * @property {SwitchSpot[]} switches A group's. A domain has them in its bands.
 * @property {RowSpot[]} rows
 * @property {{link: Link, x: number, y: number, row: Area}[]} cells
 * @property {Band[]} bands
 * @property {Frame[]} children
 * @property {boolean} bundled Its children's cables are too many to draw one by one.
 */
/** @typedef {Area & Picture} Frame */

export const LETTER = 6.6;
export const BUS = 30;
export const TITLE = 30;
const PAD = 12;
const GAP = 14;
const CHIP = 13;
const ROW = 21;
const BOX_HEIGHT = 34;
const MOST_NAMED = 12;
const MOST_UNBUNDLED = 96;
const WIDEST_BAND = 640;

/** Width over height: of a window, and those that are tried for the domains within a fabric. */
const WINDOW = 1.7;
const ASPECTS = [1.6, 1, 0.6, 0.35];

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @param {string[]} texts */
const widthOf = (texts) => (d3.max(texts, (text) => text.length) ?? 0) * LETTER;

/** @type {(branch: Branch, open: boolean) => Frame} */
const blank = (branch, open) => ({
  ...{ x: 0, y: 0, width: 0, height: 0, branch, open, bundled: false },
  ...{ switches: [], rows: [], cells: [], bands: [], children: [] },
});

/** @type {<Part>(index: number, columns: number, x: number, y: number, part: Part) => Area & Part & {named: false}} */
const chipAt = (index, columns, x, y, part) => ({
  x: x + (index % columns) * CHIP,
  y: y + Math.floor(index / columns) * CHIP,
  width: CHIP - 1,
  height: CHIP - 1,
  named: false,
  ...part,
});

/** @param {Branch} branch */
function closedGroup(branch) {
  const { switches, rows } = branch;
  const columns = clamp(Math.ceil(Math.sqrt(rows.length * 5)), 9, 24);
  const top = PAD + Math.ceil(switches.length / columns) * CHIP + (switches.length && 6);
  return {
    ...blank(branch, false),
    switches: switches.map((device, i) => chipAt(i, columns, PAD, PAD, { device })),
    rows: rows.map((row, i) => chipAt(i, columns, PAD, top, { row })),
    width: columns * CHIP + 2 * PAD - 1,
    height: top + Math.ceil(rows.length / columns) * CHIP + TITLE,
  };
}

/**
 * @param {Branch} branch
 * @param {Map<string, string>} rails
 */
function openGroup(branch, rails) {
  const frame = blank(branch, true);
  const nameWidth = clamp(widthOf(branch.rows.map(({ key }) => key)) + 28, 70, 190);
  const left = PAD + nameWidth + 8;
  const labels = branch.switches.flatMap(({ id, name }) => [name, rails.get(id) ?? ""]);
  const width = clamp(widthOf(labels) + 26, 64, branch.switches.length > 4 ? 96 : 150);
  const top = PAD + (branch.switches.length && BOX_HEIGHT + 10);

  frame.switches = branch.switches.map((device, i) => ({
    ...{ x: left + i * (width + 6), y: PAD, width, height: BOX_HEIGHT },
    ...{ device, rail: rails.get(device.id), named: true },
  }));
  const columns = new Map(frame.switches.map(({ device, x }) => [device.id, x + width / 2]));
  branch.rows.forEach((row, i) => {
    const y = top + i * ROW;
    frame.rows.push({ x: PAD, y, width: nameWidth, height: ROW - 2, row, named: true });
    for (const [column, links] of d3.group(row.links, ({ a }) => columns.get(deviceKey(a))))
      links.forEach((link, n) => {
        const step = column ? Math.min(CHIP, width / links.length) : CHIP;
        const x = (column ? column - ((links.length - 1) * step) / 2 : left + CHIP) + n * step;
        frame.cells.push({ link, x, y: y + ROW / 2 - 1, row: frame.rows[i] });
      });
  });
  const right = Math.max(
    left + columns.size * (width + 6) - 6,
    CHIP + (d3.max(frame.cells, ({ x }) => x) ?? 0),
  );
  frame.width = Math.max(right + PAD, Math.min(widthOf([titleOf(branch)]) + 70, 320));
  frame.height = top + branch.rows.length * ROW + TITLE;
  return frame;
}

/**
 * The switches of one tier, from 0, 0. A few have their names, and many are chips, by rail.
 * @param {Switch[]} devices
 * @param {Map<string, string>} rails
 * @param {number} room The width that it should keep to.
 
 */
function layBand(devices, rails, room) {
  const noun = tierName(devices[0].tier).toLowerCase() || "other";
  const label = plural(devices.length, `${noun} switch`);
  /** @type {Band} */
  const band = { x: 0, y: 0, width: 0, height: 0, label, switches: [], rails: [] };
  const spots = band.switches;

  if (devices.length <= MOST_NAMED) {
    const width = clamp(widthOf(devices.map(({ name }) => name)) + 26, 64, 130);
    const columns = clamp(Math.floor(room / (width + 8)), 4, devices.length);
    devices.forEach((device, i) => {
      const [x, y] = [
        8 + (i % columns) * (width + 8),
        22 + Math.floor(i / columns) * (BOX_HEIGHT + 6),
      ];
      spots.push({
        x,
        y,
        width,
        height: BOX_HEIGHT,
        device,
        rail: rails.get(device.id),
        named: true,
      });
    });
  } else {
    const sets = d3.groups(devices, ({ id }) => rails.get(id) ?? "");
    const labelled = sets.some(([rail]) => rail);
    const lines = Math.max(Math.ceil((devices.length * CHIP) / (room - 16)), 2);
    let [x, y, bottom] = [8, labelled ? 34 : 22, 0];
    for (const [rail, members] of sets) {
      const columns = Math.max(
        Math.ceil(members.length / lines),
        Math.ceil(widthOf([rail]) / CHIP),
      );
      if (x > 8 && x + columns * CHIP > room) [x, y] = [8, bottom + 16];
      band.rails.push({ x, y: y - 4, text: rail });
      spots.push(...members.map((device, i) => chipAt(i, columns, x, y, { device })));
      bottom = Math.max(bottom, y + Math.ceil(members.length / columns) * CHIP);
      x += columns * CHIP + 8;
    }
  }
  const rights = [
    ...spots.map(({ x, width }) => x + width),
    ...band.rails.map(({ x, text }) => x + widthOf([text])),
  ];
  band.width = Math.max(...rights, widthOf([label]) + 8) + 8;
  band.height = (d3.max(spots, ({ y, height }) => y + height) ?? 0) + 8;
  return band;
}

/**
 * Breaks frames into lines, so that together they come closest to the wanted shape.
 * @param {Frame[]} frames
 * @param {number} aspect Width over height.
 * @param {number} above The height of what else there is.
 */
function breakLines(frames, aspect, above) {
  /** @param {number} room */
  function attempt(room) {
    /** @type {Frame[][]} */
    const lines = [];
    let used = Infinity;
    for (const frame of frames) {
      if (used + frame.width > room) {
        lines.push([]);
        used = 0;
      }
      lines[lines.length - 1].push(frame);
      used += frame.width + GAP;
    }
    const width = d3.max(lines, lineWidth) ?? 0;
    const height = above + d3.sum(lines, (line) => lineHeight(line) + BUS);
    return { lines, width, cost: Math.max(width / aspect, height) };
  }
  const rooms = d3.cumsum(frames, ({ width }) => width + GAP).slice(0, 64);
  return d3.least([...rooms].map(attempt), ({ cost }) => cost) ?? { lines: [], width: 0 };
}

/** @param {Frame[]} line */
const lineWidth = (line) => d3.sum(line, ({ width }) => width + GAP) - GAP;

/** @param {Frame[]} line */
const lineHeight = (line) => d3.max(line, ({ height }) => height) ?? 0;

/**
 * @param {Frame[]} line
 * @param {number} x
 * @param {number} y
 * @returns {number} Where it ends below.
 */
function placeLine(line, x, y) {
  for (const frame of line) {
    Object.assign(frame, { x, y });
    x += frame.width + GAP;
  }
  return y + lineHeight(line);
}

/**
 * @param {Branch} branch
 * @param {Frame[]} children
 * @param {Map<string, string>} rails
 * @param {number} aspect
 */
function openDomain(branch, children, rails, aspect) {
  const frame = { ...blank(branch, true), children };
  const tiers = d3
    .groups(branch.switches, ({ tier }) => tier ?? 0)
    .sort(([a], [b]) => (b || 99) - (a || 99));
  const few = branch.links.length <= MOST_UNBUNDLED && children.length <= 6;
  const { lines, width } = breakLines(children, few ? 9 : aspect, 110 * tiers.length);
  const bands = tiers.map(([, devices]) => layBand(devices, rails, clamp(width, 280, WIDEST_BAND)));
  frame.bundled = !few || lines.length > 1;

  const left = PAD + (lines.length > 1 && bands.length ? PAD : 0);
  const inner = Math.max(width, ...bands.map((band) => band.width), 200);
  let y = TITLE;
  for (const band of bands) {
    frame.bands.push({ ...band, x: left + (inner - band.width) / 2, y });
    y += band.height + (frame.bundled ? 10 : clamp(width / 8, 30, 110));
  }
  for (const line of lines)
    y = placeLine(line, left + (inner - width) / 2, y + (bands.length && BUS)) + PAD;
  return Object.assign(frame, { width: left + inner + PAD, height: y });
}

/**
 * Where a cable meets a device: towards its other end, and apart from those that run beside it.
 * @param {Area} near
 * @param {Area} far
 * @param {number} place Among those, from -0.5 to 0.5.
 */
function socket(near, far, place) {
  const [own, other] = [near, far].map(({ x, width }) => x + width / 2);
  return own + Math.min(near.width, 90) * (0.32 * Math.tanh((other - own) / 400) + 0.12 * place);
}

export class Layout {
  /** @type {Map<string, Area>} The frames that are drawn, on the whole map. */
  frames = new Map();
  /** @type {Map<string, Area>} Likewise the devices, by key. */
  #devices = new Map();
  /** @type {Map<Link, {row: Area, cell: {x: number, y: number}}>} And the cables of open groups. */
  #ends = new Map();

  /**
   * @param {import("./tree.js").Tree} tree
   * @param {(branch: Branch) => boolean} isOpen
   */
  constructor(tree, isOpen) {
    /** @type {Map<Branch, Frame>} */
    const groups = new Map();
    for (const branch of tree.branches.values())
      if (hasRows(branch))
        groups.set(branch, isOpen(branch) ? openGroup(branch, tree.rails) : closedGroup(branch));

    /** @type {(branch: Branch, aspect: number) => Frame} */
    const lay = (branch, aspect) => {
      const group = groups.get(branch);
      if (group) return { ...group };
      if (!isOpen(branch)) return { ...blank(branch, false), width: 200, height: 72 };
      const children = branch.children.map((child) => lay(child, aspect));
      return openDomain(branch, children, tree.rails, branch.parent ? aspect : WINDOW);
    };
    /** @param {Branch} root */
    const largest = (root) =>
      /** @type {Frame} */ (
        d3.least(
          ASPECTS.map((aspect) => lay(root, aspect)),
          ({ width, height }) => Math.max(width / WINDOW, height),
        )
      );
    this.tree = tree;
    this.roots = tree.roots.map(largest);

    const { lines, width } = breakLines(this.roots, WINDOW, 0);
    let y = 0;
    for (const line of lines) y = placeLine(line, 0, y) + GAP;
    /** @type {Area} */
    this.whole = { x: 0, y: 0, width, height: y - GAP };
    for (const root of this.roots) this.#index(root, 0, 0);
  }

  /**
   * @param {Frame} frame
   * @param {number} left
   * @param {number} top
   */
  #index(frame, left, top) {
    const [dx, dy] = [left + frame.x, top + frame.y];
    /** @type {(area: Area) => Area} */
    const moved = ({ x, y, width, height }) => ({ x: x + dx, y: y + dy, width, height });

    this.frames.set(frame.branch.id, moved({ ...frame, x: 0, y: 0 }));
    for (const spot of frame.switches) this.#devices.set(spot.device.id, moved(spot));
    for (const { x, y, switches } of frame.bands)
      for (const spot of switches)
        this.#devices.set(
          spot.device.id,
          moved({ x: x + spot.x, y: y + spot.y, width: spot.width, height: spot.height }),
        );
    for (const spot of frame.rows)
      if (this.tree.homes.get(spot.row.key) === frame.branch)
        this.#devices.set(spot.row.key, moved(spot));
    for (const { link, x, y, row } of frame.cells)
      this.#ends.set(link, { row: moved(row), cell: { x: x + dx, y: y + dy } });
    for (const child of frame.children) this.#index(child, dx, dy);
  }

  /**
   * Where a device is, or else the closed domain that hides it.
   * @param {string} key
   */
  areaOf(key) {
    let area = this.#devices.get(key);
    for (let branch = this.tree.homes.get(key); branch && !area; branch = branch.parent)
      area = this.frames.get(branch.id);
    return area;
  }

  /**
   * A cable as an SVG path, or "" if it is hidden.
   * @param {Pick<Link, "a" | "b">} link It need not be in the tree.
   */
  wire(link) {
    const { model, trunks } = this.tree;
    const { row, cell } = this.#ends.get(/** @type {Link} */ (link)) ?? {};
    const [one, other] = [
      this.areaOf(model.keyOf(link.a)),
      row ?? this.areaOf(model.keyOf(link.b)),
    ];
    if (!one || !other || one === other) return "";
    if (row && cell && cell.x >= one.x && cell.x <= one.x + one.width)
      return `M${cell.x},${one.y + one.height}V${cell.y}H${row.x + row.width}`;

    const [upper, lower] = one.y <= other.y ? [one, other] : [other, one];
    const twins = trunks.get(link.a.id)?.get(link.b.id) ?? [];
    const place =
      twins.length > 1 ? twins.indexOf(/** @type {Link} */ (link)) / (twins.length - 1) - 0.5 : 0;
    const [x1, x2] = [socket(upper, lower, place), socket(lower, upper, place)];
    if (upper.y === lower.y)
      return `M${x1},${upper.y}C${x1},${upper.y - 24} ${x2},${upper.y - 24} ${x2},${upper.y}`;
    const [y1, y2] = [upper.y + upper.height, lower.y];
    const middle = (y1 + y2) / 2;
    return `M${x1},${y1}C${x1},${middle} ${x2},${middle} ${x2},${y2}`;
  }
}
