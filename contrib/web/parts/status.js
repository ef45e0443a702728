// Signs of how a thing fares. Each has a shape and a word or figure besides its colour.
import { percent } from "../core/format.js";
import { html } from "../core/libraries.js";
import { Icon } from "./icon.js";

/** @param {import("../core/health.js").Verdict} props */
export function Status({ tone, text }) {
  return html`<span class="status tone-${tone}"><${Icon} name=${tone} />${text}</span>`;
}

/** @param {{severity: Severity}} props */
export function SeverityStatus({ severity }) {
  return html`<${Status} tone=${severity} text=${severity} />`;
}

/**
 * Only the shape, where there is no room for the word.
 * @param {import("../core/health.js").Verdict} props
 */
export function Sign({ tone, text }) {
  return html`<span class="status tone-${tone}" role="img" aria-label=${text} title=${text}>
    <${Icon} name=${tone} />
  </span>`;
}

/** @param {{share?: Figure, high: number}} props It is marked from 'high' on. */
export function Meter({ share, high }) {
  if (share == null) return null;
  return html`<span class="meter ${share >= high ? "high" : ""}">
    ${share >= high && html`<${Sign} tone="warning" text="High" />`}
    <span class="figure">${percent(share)}</span>
    <span class="track"><span class="fill" style=${{ width: `${share * 100}%` }} /></span>
  </span>`;
}
