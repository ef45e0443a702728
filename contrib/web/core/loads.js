// Every port's present figures.
import { useApi } from "./api.js";
import { d3, useMemo } from "./libraries.js";
import { useLive } from "./live.js";
import { portKey } from "./model.js";

/** @typedef {Partial<Record<"load" | "congestion" | "errors" | "transmit" | "receive", Figure>>} Figures */

/** How often the daemons are asked. */
export const COUNTERS_MS = 5000;

export const NO_DAEMONS =
  "A saved file has no counters and no logs. Start unifabric ui without --from, or name a daemon with --endpoint";

/**
 * A hook for a route of the daemons, which has an item for each source.
 * @param {string | null} route
 * @returns {{items?: any[], problems: string[]}} No items until there is an answer.
 */
export function useCounters(route) {
  const { daemons } = useLive().state;
  /** @type {import("./api.js").Answer<Items<Source>>} */
  const { data, error } = useApi(daemons ? route : null, { everyMs: COUNTERS_MS });
  return useMemo(() => {
    if (!daemons) return { items: [], problems: [NO_DAEMONS] };
    if (error) return { items: [], problems: [error] };
    const own = data?.items.flatMap(({ fabric, problem }) =>
      problem ? [fabric, problem].filter(Boolean).join(": ") : [],
    );
    return {
      items: data?.items,
      problems: [...new Set([...(data?.problems ?? []), ...(own ?? [])])],
    };
  }, [daemons, data, error]);
}

/**
 * A hook reads its own host's NICs, whose traffic the switches' counters have too.
 * @type {<Item extends Source>(items: Item[]) => Item[]}
 */
export const withoutDoubles = (items) =>
  items.filter(
    ({ fabric, source }) =>
      source !== "host" ||
      !items.some((other) => other.fabric === fabric && other.source !== "host"),
  );

/** @param {Source} item */
export const sourceName = ({ fabric, source }) =>
  source === "host" ? `${fabric}, one host's NICs` : fabric;

/**
 * The worst load and congestion, and the sums of the rest.
 * @param {Figures[]} ports
 * @returns {Figures}
 */
export function together(ports) {
  /** @param {keyof Figures} key */
  const sum = (key) =>
    ports.some((port) => port[key] != null) ? d3.sum(ports, (port) => port[key]) : null;
  return {
    load: d3.max(ports, ({ load }) => load),
    congestion: d3.max(ports, ({ congestion }) => congestion),
    errors: sum("errors"),
    transmit: sum("transmit"),
    receive: sum("receive"),
  };
}

/** A hook. With false, it asks nothing. */
export function useLoads(wanted = true) {
  /** @type {{items?: Loads[], problems: string[]}} */
  const { items, problems } = useCounters(wanted ? "daemons/loads" : null);
  const { model } = useLive();
  return useMemo(() => {
    /** @type {Map<string, Figures>} */
    const ports = new Map();
    for (const { fabric, devices = [] } of items ?? [])
      for (const { device, ports: rows } of devices)
        for (const [port, load, congestion, errors, transmit, receive] of rows) {
          const key = portKey(fabric, { device, port });
          // A port that is known from the other end of its cable has only rates.
          if (errors !== null || (load !== null && !ports.has(key)))
            ports.set(key, { load, congestion, errors, transmit, receive });
        }

    /** @type {(fabric: string, end: End) => Figures | undefined} */
    const at = (fabric, end) => ports.get(portKey(fabric, end));
    /** @param {string} key A switch's ID, or a host's name. */
    const of = (key) =>
      together(model.attachmentsOf(key).flatMap(({ link, near }) => at(link.fabric, near) ?? []));
    return { problems, at, of };
  }, [items, problems, model]);
}
