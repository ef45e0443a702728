// How things fare, in a word and a tone. What nobody keeps current is never shown as healthy.
import { d3 } from "./libraries.js";

/** @typedef {{tone: Tone, text: string}} Verdict */

/** From least to worst. @type {Severity[]} */
export const SEVERITIES = ["info", "warning", "minor", "critical"];

/** From these on a port is marked, as by `unifabric top`. */
export const HIGH_LOAD = 0.9;
export const HIGH_CONGESTION = 0.1;

/** @type {Record<string, Tone | undefined>} */
const HOST_TONES = {
  Healthy: "good",
  Maintenance: "maintenance",
  Recovering: "info",
  Discovering: "info",
  NoNics: "unknown",
  Unknown: "unknown",
  Stale: "unknown",
};

/** @type {(host: Host) => Verdict} */
export const hostVerdict = ({ status }) => ({
  tone: HOST_TONES[status.split(",")[0]] ?? "critical",
  text: status,
});

/**
 * For a switch, a cable or a port.
 * @type {(part: {state?: LinkState, stale?: boolean}) => Verdict}
 */
export function stateVerdict({ state, stale }) {
  if (state === "down") return { tone: "critical", text: stale ? "Down,Stale" : "Down" };
  if (stale || !state) return { tone: "unknown", text: stale ? "Stale" : "Unknown" };
  return { tone: "good", text: "Up" };
}

/** @type {(hosts: Host[]) => Verdict} */
export function groupVerdict(hosts) {
  if (hosts.some((host) => host.stale)) return { tone: "unknown", text: "Stale" };
  if (hosts.every((host) => host.healthy)) return { tone: "good", text: "Healthy" };
  return { tone: "warning", text: "Degraded" };
}

/** @param {Alarm} alarm */
export const isActive = (alarm) => alarm.status?.state === "Active";

/** @param {Alarm} alarm */
export const isSilenced = ({ spec }) => Date.parse(spec?.silencedUntil ?? "") > Date.now();

/** @param {Maintenance} maintenance */
export const isInForce = ({ status }) =>
  ["Waiting", "Isolating", "Drained"].includes(status?.phase ?? "");

/**
 * The active alarms of each device, by a switch's ID or a host's name.
 * @param {Alarm[]} alarms
 */
export function alarmsByDevice(alarms) {
  const pairs = alarms.filter(isActive).flatMap((alarm) => {
    const { at, peer, hosts = [] } = alarm.status ?? {};
    const keys = new Set([at?.id ?? at?.device, peer?.id ?? peer?.device, ...hosts]);
    return [...keys].map((key) => ({ key, alarm }));
  });
  return d3.rollup(
    pairs,
    (group) => group.map(({ alarm }) => alarm),
    ({ key }) => key,
  );
}
