// The way from one host to another.
import { useApi, withQuery } from "../core/api.js";
import { endText, number, percent, plural, sentence } from "../core/format.js";
import { d3, html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { deviceKey } from "../core/model.js";
import { setQuery, useRoute } from "../core/router.js";
import { Button, Select } from "../parts/controls.js";
import { Answered, Empty, Notice, Problems } from "../parts/layout.js";
import { EndLink } from "../parts/links.js";
import { hostCandidate, Picker } from "../parts/picker.js";
import { Panel } from "./panel.js";

/** A hook. Two hosts have a path for each rail, of which one is shown. */
export function usePath() {
  const { tool, from, to, rail } = useRoute().query;
  const { state } = useLive();
  /** @type {import("../core/api.js").Answer<Items<Path>>} */
  const answer = useApi(tool === "path" && from && to ? withQuery("path", { from, to }) : null, {
    version: state.versions.topology,
    everyMs: state.daemons ? 10000 : undefined,
  });
  return { answer, path: answer.data?.items[Number(rail) || 0] };
}

/**
 * @param {Path} path
 * @param {import("./layout.js").Layout} layout
 * @returns {import("./overlay.js").Emphasis}
 */
export function emphasizePath({ fabric, traced, hops = [], from, to }, layout) {
  const { model } = layout.tree;
  const links = hops.flatMap((hop) => model.attachmentAt(fabric, hop.from)?.link ?? []);
  const keys = [from.device, to.device, ...links.flatMap(({ a, b }) => [a, b].map(deviceKey))];
  return {
    wires: links.map((link) => ({
      link,
      style: traced || links.length < 40 ? "route" : "route possible",
    })),
    rings: keys.map((key) => ({ area: layout.areaOf(key ?? ""), style: "chosen" })),
  };
}

/** @param {{hops: Hop[]}} props Those that share a step. */
function Step({ hops }) {
  const [{ from, to }] = hops;
  const [load, congestion] = [
    d3.max(hops, (hop) => hop.load),
    d3.max(hops, (hop) => hop.congestion),
  ];
  const errors = d3.sum(hops, (hop) => hop.errorsLastHour);
  const reached = new Set(hops.map((hop) => hop.to.device));
  const figures = [
    load !== undefined && `load ${percent(load)}`,
    congestion !== undefined && `congestion ${percent(congestion)}`,
    errors > 0 && `${number(errors)} errors`,
  ];
  return html`<li>
    <div>
      ${
        hops.length === 1
          ? html`<${EndLink} end=${from} /> → <${EndLink} end=${to} />`
          : `One of ${plural(hops.length, "cable")} to ${reached.size > 1 ? plural(reached.size, "switch") : to.device}`
      }
      <p class="muted">${figures.filter(Boolean).join(", ")}</p>
    </div>
  </li>`;
}

/** @param {{paths: Items<Path>, path?: Path}} props */
function Hops({ paths: { items, problems }, path }) {
  const options = items.map(({ from, to }, i) => ({
    value: `${i}`,
    text: `${from.port} to ${to.port}`,
  }));
  const arrives = path?.outcome === "delivered" || path?.outcome === "possible";
  return html`${
    items.length > 1 &&
    html`<${Select}
      label="Rail"
      value=${`${path ? items.indexOf(path) : ""}`}
      options=${options}
      onChange=${(/** @type {string} */ rail) => setQuery({ rail })}
    />`
  }
    ${
      path &&
      html`<h3>${endText(path.from)} to ${endText(path.to)}</h3>
      <ol class="hops" aria-label="Hops">
        ${d3.groups(path.hops ?? [], ({ step }) => step).map(([, hops]) => html`<${Step} hops=${hops} />`)}
      </ol>`
    }
    ${path?.message && html`<${Notice} tone=${arrives ? "info" : "critical"}>${sentence(path.message)}<//>`}
    <${Problems} problems=${problems} />`;
}

/** @param {ReturnType<typeof usePath>} props */
export function PathPanel({ answer, path }) {
  const { model } = useLive();
  const { from, to } = useRoute().query;
  /** @type {(key: string, label: string, text?: string) => Content} */
  const picker = (key, label, text) => html`<${Picker}
    label=${label}
    text=${text}
    candidates=${() => model.hosts.map(hostCandidate)}
    onPick=${(/** @type {{value: string}} */ { value }) => setQuery({ [key]: value, rail: null })}
  />`;

  return html`<${Panel} label="Path" title="Path" onClose=${() => setQuery({ tool: null, from: null, to: null, rail: null })}>
    ${picker("from", "From host", from)}${picker("to", "To host", to)}
    ${
      from && to
        ? html`<div class="tools"><${Button} onClick=${() => setQuery({ from: to, to: from })}>The way back<//></div>
          <${Answered} answer=${answer} show=${(/** @type {Items<Path>} */ paths) => html`<${Hops} paths=${paths} path=${path} />`} />`
        : html`<${Empty} icon="map" title="Choose two hosts">Type their names, or click them on the map.<//>`
    }
  <//>`;
}
