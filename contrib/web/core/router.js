// Each view is a path and a query in the URL's fragment, as in #/hosts?status=LinkDown.
import { withQuery } from "./api.js";
import { Store } from "./store.js";

/** @typedef {{path: string[], query: Record<string, string | undefined>}} Route */

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @returns {Route} */
function read() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return {
    path: path.split("/").filter(Boolean).map(decode),
    query: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));

/** A hook. */
export const useRoute = () => route.use();

/**
 * @param {string[]} path
 * @param {Arguments} [query]
 */
export function href(path, query) {
  return withQuery(`#/${path.map(encodeURIComponent).join("/")}`, query);
}

/**
 * Changes some arguments of the present view. Those that are empty are dropped.
 * @param {Arguments} changes
 * @param {{remember?: boolean}} [options] Whether the Back button is to undo it.
 */
export function setQuery(changes, { remember = false } = {}) {
  const url = href(route.value.path, { ...route.value.query, ...changes });
  if (remember) history.pushState(null, "", url);
  else history.replaceState(null, "", url);
  route.set(read());
}
