// The documents that the server keeps current, and tells us of as they change.
import { request, visible } from "./api.js";
import { Model } from "./model.js";
import { Store } from "./store.js";

/**
 * @typedef {object} Live
 * @property {State} state
 * @property {Model} model
 * @property {Alarm[]} alarms Worst first.
 * @property {boolean} alarmsUnread They could not be read, so there may be others.
 * @property {Maintenance[]} maintenances
 * @property {boolean} maintenancesUnread
 * @property {DeviceGroup[]} deviceGroups
 */

const RETRY_MS = 1000;

/** @type {Record<string, (answer: any) => Partial<Live>>} */
const DOCUMENTS = {
  topology: (answer) => ({ model: new Model(answer) }),
  alarms: ({ items, problems }) => ({ alarms: items, alarmsUnread: problems?.length > 0 }),
  maintenances: ({ items, problems }) => ({
    maintenances: items,
    maintenancesUnread: problems?.length > 0,
  }),
  "device-groups": (answer) => ({ deviceGroups: answer.items }),
};

const live = new Store(/** @type {Partial<Live>} */ ({}));

/** Why the server cannot be followed, or null. What was last known stays. */
export const outage = new Store(/** @type {import("./api.js").ApiError | null} */ (null));

/** A hook, for the shell: nothing is there at first. */
export const useLiveSoFar = () => live.use();

/** A hook, for views: they are shown only once all is there. */
export const useLive = () => /** @type {Live} */ (live.use());

/** @type {Record<string, string>} */
let fetched = {};

/** @param {State} state */
async function catchUp(state) {
  const behind = Object.keys(DOCUMENTS).filter(
    (name) => state.ready && state.versions[name] !== fetched[name],
  );
  const parts = await Promise.all(behind.map(async (name) => DOCUMENTS[name](await request(name))));
  if (state.ready) fetched = state.versions;
  live.set(Object.assign({ ...live.value, state }, ...parts));
}

/** Never ends. */
export async function follow() {
  for (let route = "state"; ;) {
    try {
      const state = await request(route);
      await catchUp(state);
      if (outage.value) outage.set(null);
      route = `state?after=${encodeURIComponent(state.revision)}`;
    } catch (failure) {
      outage.set(/** @type {import("./api.js").ApiError} */ (failure));
      route = "state";
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    }
    await visible();
  }
}
