// Which domains are open. It is in the URL: all=open or all=closed, and then the exceptions.
import { setQuery } from "../core/router.js";
import { hasRows, lineage } from "./tree.js";

/** @typedef {import("./tree.js").Branch} Branch */
/** @typedef {import("../core/router.js").Route["query"]} Query */

const MOST_LINKS_OPEN = 300;
const MOST_GROUPS_SHOWN = 80;

/** @param {string} [text] */
const parse = (text) => new Set(text?.split("\n"));

/**
 * @param {import("./tree.js").Tree} tree
 * @param {Query} query
 * @returns {(branch: Branch) => boolean}
 */
export function opening({ model, branches, homes }, query) {
  const [open, closed] = [parse(query.open), parse(query.closed)];
  const wanted = new Set(
    [query.find, query.from, query.to].flatMap((key) => lineage(homes.get(key ?? ""))),
  );
  const groups = [...branches.values()].filter(hasRows).length;

  return (branch) => {
    if (closed.has(branch.id)) return false;
    if (open.has(branch.id) || wanted.has(branch) || query.all === "open") return true;
    if (hasRows(branch)) return !query.all && model.links.length <= MOST_LINKS_OPEN;
    return !branch.parent || groups <= MOST_GROUPS_SHOWN;
  };
}

/**
 * @param {Query} query
 * @param {Branch} branch
 * @param {boolean} wasOpen
 */
export function toggle(query, { id, parent }, wasOpen) {
  const [open, closed] = [parse(query.open), parse(query.closed)];
  (wasOpen ? open : closed).delete(id);
  (wasOpen ? closed : open).add(id);
  setQuery({
    open: [...open].join("\n"),
    closed: [...closed].join("\n"),
    zoom: wasOpen ? parent?.id : id,
  });
}

/** @param {"open" | "closed"} all */
export const setAll = (all) => setQuery({ all, open: null, closed: null, find: null, zoom: null });
