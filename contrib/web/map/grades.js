// What a cable or a device is drawn as. Each grade has a shape and a kind of line besides its colour.
import { number, percent } from "../core/format.js";
import { hostVerdict, isActive, isInForce } from "../core/health.js";
import { d3 } from "../core/libraries.js";
import { together } from "../core/loads.js";
import { deviceKey } from "../core/model.js";

/**
 * @typedef {object} Grade
 * @property {string} name Its class in map.css.
 * @property {string} text
 * @property {number} rank Of many cables, the one with the highest stands for all.
 * @property {string} shape An SVG path, relative to its centre.
 */

/** @param {number} r */
const disc = (r) => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
const TRIANGLE = "m0,-4.8l5,8.8h-10z";
const DIAMOND = "m0,-5.2l5.2,5.2l-5.2,5.2l-5.2,-5.2z";
const CROSS = "m-3.5,-3.5l7,7m0,-7l-7,7";

/** @type {Record<string, Grade>} */
const STATES = {
  up: { name: "up", text: "Up", rank: 0, shape: disc(3) },
  stale: { name: "unknown", text: "Stale", rank: 1, shape: disc(2.8) },
  drained: { name: "drained", text: "In maintenance", rank: 2, shape: "m-2,-3.5v7m4,-7v7" },
  troubled: { name: "troubled", text: "Alarm, or partly down", rank: 3, shape: TRIANGLE },
  down: { name: "down", text: "Down", rank: 4, shape: CROSS },
};
const NO_FIGURE = { ...STATES.stale, text: "No figure", rank: -1 };
const DOWN = { ...STATES.down, rank: -2 };

/** @type {(texts: string[]) => Grade[]} */
const levels = (texts) =>
  [disc(2), disc(3.6), DIAMOND, TRIANGLE].map((shape, rank) => ({
    name: `level-${rank}`,
    text: texts[rank],
    rank,
    shape,
  }));

/** By the name of a port's figure. The higher levels begin at 'steps'. */
export const SCALES = {
  load: {
    steps: [0.1, 0.5, 0.9],
    grades: levels(["Below 10%", "10%", "50%", "90% or more"]),
    format: percent,
  },
  congestion: {
    steps: [0.01, 0.1, 0.25],
    grades: levels(["Below 1%", "1%", "10%", "25% or more"]),
    format: percent,
  },
  errors: {
    steps: [1, 10, 50],
    grades: levels(["None in an hour", "1", "10", "50 or more"]),
    format: number,
  },
};

/**
 * @typedef {object} Grader
 * @property {Grade[]} legend
 * @property {(link: Link) => Grade} link
 * @property {(links: Link[]) => Grade} bundle
 * @property {(device: Switch) => Grade} switch
 * @property {(row: import("./tree.js").Row) => Grade} row
 * @property {(links: Link[]) => string} figure The worst, as text.
 * @property {(grade: Grade) => boolean} notable Such a cable is drawn even out of a bundle.
 */

/** @type {<Part extends object>(judge: (part: Part) => Grade) => (part: Part) => Grade} */
function remembered(judge) {
  const grades = new WeakMap();
  return (part) => grades.get(part) ?? grades.set(part, judge(part)).get(part);
}

/** @type {(end?: End) => string} */
const portOf = (end) => `${end?.id ?? end?.device}/${end?.port}`;

/**
 * @param {import("../core/live.js").Live} live
 * @returns {Grader}
 */
export function gradeByState({ model, alarms, maintenances }) {
  const scopes = maintenances.filter(isInForce).map(({ status }) => status?.scope ?? {});
  const drained = new Set(
    scopes.flatMap(({ switches = [], links = [], hosts = [] }) => [
      ...switches.map(({ id }) => id),
      ...links.flatMap(({ at, peer }) => [portOf(at), portOf(peer)]),
      ...hosts,
    ]),
  );
  const alarmed = new Set(
    alarms
      .filter(isActive)
      .flatMap(({ status: { at, peer } = {} }) =>
        at?.port ? [portOf(at), portOf(peer)] : [at?.id ?? at?.device],
      ),
  );

  /** @param {Link} link */
  function judge({ state, stale, a, b }) {
    if (drained.size && [portOf(a), deviceKey(a), deviceKey(b)].some((key) => drained.has(key)))
      return STATES.drained;
    if (state === "down") return STATES.down;
    if (alarmed.size && alarmed.has(portOf(a))) return STATES.troubled;
    return stale ? STATES.stale : STATES.up;
  }

  const link = remembered(judge);

  /** @param {Link[]} links Only if all are down or drained does that stand for them. */
  function bundle(links) {
    const grades = new Set(links.map(link));
    if (grades.size > 1) grades.delete(STATES.drained);
    if (grades.size > 1 && grades.has(STATES.down)) return STATES.troubled;
    return d3.greatest(grades, ({ rank }) => rank) ?? STATES.stale;
  }

  return {
    legend: Object.values(STATES),
    link,
    bundle: remembered(bundle),
    switch: remembered(({ id, state, stale }) => {
      if (drained.has(id)) return STATES.drained;
      if (state === "down") return STATES.down;
      const links = model.attachmentsOf(id).map(({ link }) => link);
      if (alarmed.has(id) || bundle(links).rank >= STATES.troubled.rank) return STATES.troubled;
      return stale || !state ? STATES.stale : STATES.up;
    }),
    row({ host, links }) {
      const tone = host && hostVerdict(host).tone;
      if (tone === "maintenance") return STATES.drained;
      if (tone === "critical" && bundle(links) !== STATES.down) return STATES.troubled;
      return host?.stale ? STATES.stale : bundle(links);
    },
    figure: () => "",
    notable: ({ rank }) => rank >= STATES.drained.rank,
  };
}

/**
 * @param {keyof typeof SCALES} name
 * @param {import("../core/model.js").Model} model
 * @param {ReturnType<typeof import("../core/loads.js").useLoads>} loads
 * @returns {Grader}
 */
export function gradeByFigure(name, model, loads) {
  const { steps, grades, format } = SCALES[name];
  const figures = new Map(
    model.links.map((link) => {
      const ends = [link.a, link.b].flatMap((end) => loads.at(link.fabric, end) ?? []);
      return [link, together(ends)[name] ?? undefined];
    }),
  );
  /** @param {Link[]} links */
  const worst = (links) => d3.max(links, (link) => figures.get(link));

  /** @param {Link[]} links */
  function bundle(links) {
    if (links.length && links.every(({ state }) => state === "down")) return DOWN;
    const figure = worst(links);
    return figure === undefined ? NO_FIGURE : grades[d3.bisect(steps, figure)];
  }

  return {
    legend: [...grades, NO_FIGURE, DOWN],
    link: remembered((link) => bundle([link])),
    bundle: remembered(bundle),
    switch: remembered(({ id }) => bundle(model.attachmentsOf(id).map(({ link }) => link))),
    row: ({ links }) => bundle(links),
    figure: (links) => format(worst(links)),
    notable: (grade) => grade === DOWN || grade === grades.at(-1),
  };
}
