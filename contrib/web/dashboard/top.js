// The five top lists.
import { bandwidth, number, percent } from "../core/format.js";
import { alarmsByDevice } from "../core/health.js";
import { d3, html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { DeviceLink } from "../parts/links.js";

const LENGTH = 5;

/** @typedef {{end: End, value: number}} Entry */

/** @param {{title: string, url: string, entries: Entry[], format: (value: number) => string, none: string}} props */
function TopList({ title, url, entries, format, none }) {
  const top = d3.sort(entries, ({ value }) => -value).slice(0, LENGTH);
  return html`<section class="card top-list" aria-label=${title}>
    <h2><a href=${url}>${title}</a></h2>
    <ol>
      ${top.map(
        ({ end, value }) => html`<li>
        <${DeviceLink} end=${end} /><span class="number">${format(value)}</span>
        <span class="track"><span class="fill" style=${{ width: `${(value / top[0].value) * 100}%` }} /></span>
      </li>`,
      )}
    </ol>
    ${top.length === 0 && html`<p class="muted">${none}</p>`}
  </section>`;
}

/** @param {{traffic: Traffic[]}} props */
export function TopLists({ traffic }) {
  const { model, alarms } = useLive();
  const read = traffic.some(({ tiers }) => tiers?.some(({ load }) => load));
  const alarmed = [...alarmsByDevice(alarms)].flatMap(([id = "", { length }]) => {
    const device = model.switchById.get(id);
    return device ? { end: { id, device: device.name }, value: length } : [];
  });

  /** @type {(kind: "servers" | "switches", by: "bandwidth" | "congestion") => Content} */
  function list(kind, by) {
    const devices = traffic.flatMap((source) => source[kind]?.[by] ?? []);
    /** @param {DeviceTraffic[]} parts A host is in a list for each of its fabrics. */
    const value = (parts) =>
      by === "congestion"
        ? (d3.max(parts, ({ congestion }) => congestion?.max) ?? 0)
        : d3.sum(
            parts,
            (part) => (part.transmitBytesPerSecond ?? 0) + (part.receiveBytesPerSecond ?? 0),
          );
    return html`<${TopList}
      title="${kind === "servers" ? "Servers" : "Switches"} by ${by}"
      url=${href([kind === "servers" ? "hosts" : kind], { sort: by === "congestion" ? "-congestion" : "-transmit" })}
      entries=${d3.groups(devices, ({ id, device }) => id ?? device).map(([, parts]) => ({ end: parts[0], value: value(parts) }))}
      format=${by === "congestion" ? percent : bandwidth}
      none=${read ? `None has any ${by === "congestion" ? by : "traffic"}.` : "This takes counters."}
    />`;
  }

  return html`<div class="top-lists">
    ${list("servers", "bandwidth")}${list("switches", "bandwidth")}${list("servers", "congestion")}${list("switches", "congestion")}
    <${TopList} title="Switches by alarms" url=${href(["switches"], { sort: "-alarms" })} entries=${alarmed} format=${number} none="None has an alarm." />
  </div>`;
}
