// Every port's present figures.
import { useApi } from "./api.js";
import { useMemo } from "./libraries.js";
import { useLive } from "./live.js";
import { portKey } from "./model.js";

/** @typedef {Record<"load" | "congestion" | "errors" | "transmit" | "receive", Figure>} Figures */

/** How often the daemons are asked. */
export const COUNTERS_MS = 5000;

const NO_DAEMONS =
  "A saved file has no counters. Start unifabric ui without --from, or give it a daemon with --endpoint";

/**
 * A hook for a route that has an item for each source of counters.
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
    const own = data?.items.flatMap((item) =>
      item.problem ? `${item.fabric}: ${item.problem}` : [],
    );
    return {
      items: data?.items,
      problems: [...new Set([...(data?.problems ?? []), ...(own ?? [])])],
    };
  }, [daemons, data, error]);
}

/** A hook. With false, it asks nothing. */
export function useLoads(wanted = true) {
  /** @type {{items?: Loads[], problems: string[]}} */
  const { items, problems } = useCounters(wanted ? "daemons/loads" : null);
  return useMemo(() => {
    /** @type {Map<string, Figures>} */
    const ports = new Map();
    for (const { fabric, devices = [] } of items ?? [])
      for (const { device, ports: rows } of devices)
        for (const [port, load, congestion, errors, transmit, receive] of rows)
          if ((load ?? errors) !== null)
            ports.set(portKey(fabric, { device, port }), {
              load,
              congestion,
              errors,
              transmit,
              receive,
            });
    return {
      answered: items !== undefined,
      any: ports.size > 0,
      problems,
      /** @type {(fabric: string, end: End) => Figures | undefined} */
      at: (fabric, end) => ports.get(portKey(fabric, end)),
    };
  }, [items, problems]);
}
