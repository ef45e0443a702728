// The counters that have a history, and how their figures read.
import { bandwidth, percent, quantity } from "../core/format.js";

/** By what they are about. The daemons' names for them are in docs/telemetry.md. */
export const COUNTERS = {
  Traffic: ["transmit_bytes", "receive_bytes", "transmit_packets", "receive_packets", "load"],
  Waiting: [
    "congestion",
    "transmit_wait_ticks",
    "transmit_pauses",
    "receive_pauses",
    "paused_microseconds",
  ],
  Errors: [
    "errors",
    "link_downs",
    "link_recoveries",
    "symbol_errors",
    "receive_errors",
    "transmit_errors",
    "integrity_errors",
    "buffer_overruns",
  ],
  Discards: [
    "discards",
    "receive_discards",
    "transmit_discards",
    "remote_errors",
    "relay_errors",
    "receive_constraint_errors",
    "transmit_constraint_errors",
    "vl15_drops",
  ],
};

/** @param {string} counter */
export const isShare = (counter) => counter === "load" || counter === "congestion";

/** @param {string} counter */
export const counterTitle = (counter) =>
  counter.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/**
 * What a value is multiplied by to be drawn, so that the axis has round figures, and its text then.
 * @param {string} counter
 * @returns {{factor: number, format: (value: Figure) => string}}
 */
export function unitOf(counter) {
  if (isShare(counter)) return { factor: 1, format: percent };
  if (counter.endsWith("_bytes"))
    return { factor: 8, format: (bits) => bandwidth(bits && bits / 8) };
  if (COUNTERS.Traffic.includes(counter) || COUNTERS.Waiting.includes(counter))
    return { factor: 1, format: (value) => quantity(value, "/s") };
  return { factor: 60, format: (value) => quantity(value, "/min") };
}
