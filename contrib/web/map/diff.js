// What has changed since a snapshot.
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { setQuery, useRoute } from "../core/router.js";
import { CHANGE_TONES } from "../health/changes.js";
import { FileChoice, useShelf } from "../health/shelf.js";
import { Answered, Empty, Problems } from "../parts/layout.js";
import { Listing, Panel } from "./panel.js";

/** @typedef {import("./overlay.js").Emphasis} Emphasis */

/** @type {Record<string, string | undefined>} */
const SIGNS = { added: "+", recovered: "+", removed: "−", degraded: "−" };

/** @param {Change} change */
const signOf = ({ kind }) => SIGNS[kind] ?? "≠";

/** @param {Change} change */
const styleOf = ({ kind }) =>
  `change tone-${CHANGE_TONES[kind]} ${SIGNS[kind] === "−" ? "gone" : ""}`;

/**
 * @param {Change[]} changes
 * @param {import("./layout.js").Layout} layout
 * @returns {Emphasis}
 */
export function emphasizeChanges(changes, layout) {
  const { model } = layout.tree;
  /** @type {Emphasis} */
  const { wires, rings } = { wires: [], rings: [] };
  /** @type {(a: End, b: End) => Pick<Link, "a" | "b">} The cable of today, if there is one. */
  const between = (a, b) =>
    model
      .attachmentsOf(model.keyOf(a))
      .find(({ near, far }) => near.port === a.port && model.keyOf(far) === model.keyOf(b))
      ?.link ?? {
      a,
      b,
    };

  // The worst come first, and are to be on top.
  for (const change of changes.toReversed()) {
    const { at, peer, formerPeer } = change;
    const style = styleOf(change);
    if (at && formerPeer)
      wires.push({ link: { a: at, b: formerPeer }, style: "change tone-unknown gone" });
    if (at && peer) wires.push({ link: between(at, peer), style });
    for (const end of [at, peer])
      if (end) rings.push({ area: layout.areaOf(model.keyOf(end)), style, sign: signOf(change) });
  }
  return { wires, rings };
}

/** @param {{change: Change}} props */
function Entry({ change }) {
  const { kind, type, subject, before, after, at } = change;
  const { model } = useLive();
  const known = at && model.find(at);
  const key = known?.switch?.id ?? known?.host?.name;
  return html`<button type="button" disabled=${!key} onClick=${() => setQuery({ find: key, zoom: null, closed: null })}>
    <span class="sign tone-${CHANGE_TONES[kind]}" aria-hidden="true">${signOf(change)}</span>
    <span>
      ${subject}
      <p class="muted">${type} ${kind}: ${[before, after].filter(Boolean).join(" → ")}</p>
    </span>
  </button>`;
}

/** @param {{answer: import("../core/api.js").Answer<Changes>}} props */
export function DiffPanel({ answer }) {
  const { since } = useRoute().query;
  const shelf = useShelf();
  /** @param {Changes} data */
  const show = ({ changes, problems }) => html`<${Problems} problems=${problems} />
    ${changes.length === 0 && html`<${Empty} icon="good" title="Nothing has changed" />`}
    <${Listing} title="Changes" items=${changes} row=${(/** @type {Change} */ change) => html`<${Entry} change=${change} />`} />`;

  return html`<${Panel} label="Changes" title="Changes since a snapshot" onClose=${() => setQuery({ tool: null, since: null })}>
    <${FileChoice} shelf=${shelf} kind="snapshot" label="Snapshot" none="Choose a snapshot" argument="since" />
    ${
      since
        ? html`<${Answered} answer=${answer} show=${show} />`
        : html`<${Empty} icon="camera" title="Choose a snapshot">Take or add one under <a href="#/snapshots">Snapshots</a>.<//>`
    }
  <//>`;
}
