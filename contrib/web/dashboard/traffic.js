// The traffic map: the least, average and greatest load and congestion of each tier's ports.
import { bandwidth, endText, number, percent } from "../core/format.js";
import { HIGH_CONGESTION, HIGH_LOAD } from "../core/health.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { sourceName } from "../core/loads.js";
import { href } from "../core/router.js";
import { NoCounters } from "../parts/absent.js";
import { Card, Problems } from "../parts/layout.js";
import { deviceHref } from "../parts/links.js";
import { Sign } from "../parts/status.js";

/** @param {{spread?: Spread, high: number, worst?: End}} props */
function SpreadCells({ spread, high, worst }) {
  const { model } = useLive();
  if (!spread) return html`<td colspan="4" class="muted">Not read</td>`;
  const { min, avg, max } = spread;
  return html`<td class="spread ${max >= high ? "high" : ""}" aria-hidden="true">
      <span class="track"><span class="fill" style=${{ left: `${min * 100}%`, right: `${100 - max * 100}%` }} /></span>
      <span class="pin"><span style=${{ left: `${avg * 100}%` }} /></span>
    </td>
    <td class="number muted">${percent(min)}</td>
    <td class="number">${percent(avg)}</td>
    <td class="number">
      ${max >= high && html`<${Sign} tone="warning" text="High" />`}
      ${" "}<a href=${worst && deviceHref(model, worst, worst.port)} title=${endText(worst)}>${percent(max)}</a>
    </td>`;
}

/** @param {{source: Traffic, named: boolean}} props */
function Tiers({ source, named }) {
  const { fabric, tiers = [] } = source;
  const heads = ["Min", "Avg", "Max"].map(
    (text) => html`<th scope="col" class="number">${text}</th>`,
  );
  return html`<div class="scroller"><table class="tiers" aria-label="Traffic of ${fabric} by tier">
    <thead><tr>
      <th scope="col">${named || source.source === "host" ? sourceName(source) : "Tier"}</th>
      <th scope="col" class="number">Ports</th>
      <th scope="col" class="number">Traffic</th>
      <th scope="col"><a href=${href(["map"], { colour: "load" })}>Load</a></th>${heads}
      <th scope="col"><a href=${href(["map"], { colour: "congestion" })}>Congestion</a></th>${heads}
    </tr></thead>
    <tbody>
      ${tiers.map(
        ({ tier, ports, bytesPerSecond, load, congestion, busiest, mostCongested }) => html`<tr>
        <td>${tier.replace(/^./, (first) => first.toUpperCase()).replace("_to_", " → ")}</td>
        <td class="number">${number(ports)}</td>
        <td class="number">${bandwidth(bytesPerSecond)}</td>
        <${SpreadCells} spread=${load} high=${HIGH_LOAD} worst=${busiest} />
        <${SpreadCells} spread=${congestion} high=${HIGH_CONGESTION} worst=${mostCongested} />
      </tr>`,
      )}
    </tbody>
  </table></div>`;
}

/** @param {{items?: Traffic[], problems: string[]}} props */
export function TrafficMap({ items, problems }) {
  const read = items?.filter(({ tiers }) => tiers?.some(({ load }) => load)) ?? [];
  return html`<${Card} title="Traffic by tier" flush tools=${read.length > 0 && html`<a href=${href(["ports"], { sort: "-load" })}>All ports</a>`}>
    ${
      read.length
        ? html`<${Problems} problems=${problems} />${read.map((source) => html`<${Tiers} source=${source} named=${read.length > 1} />`)}`
        : html`<${NoCounters} problems=${problems} waiting=${!items} />`
    }
  <//>`;
}
