// The panel beside the map, and the rows that it lists.
import { number } from "../core/format.js";
import { html } from "../core/libraries.js";
import { Button } from "../parts/controls.js";
import { mark } from "./drawing.js";

const MOST_LISTED = 80;

/** @param {{title: Content, label: string, onClose: () => void, children: Content}} props */
export function Panel({ title, label, onClose, children }) {
  return html`<section class="panel" aria-label=${label}>
    <header>
      <h2 class="name">${title}</h2>
      <${Button} kind="quiet" icon="close" label="Close" onClick=${onClose} />
    </header>
    ${children}
  </section>`;
}

/** @param {{grade: import("./grades.js").Grade}} props */
export function GradeSign({ grade }) {
  return html`<svg class="grade" viewBox="-7 -7 14 14" role="img" aria-label=${grade.text}>
    ${mark(grade, 0, 0)}
  </svg>`;
}

/**
 * @template Item
 * @param {{title: string, items: Item[], row: (item: Item) => Content}} props
 */
export function Listing({ title, items, row }) {
  if (!items.length) return null;
  return html`<h3>${title} <span class="pill">${number(items.length)}</span></h3>
    <ul aria-label=${title}>
      ${items.slice(0, MOST_LISTED).map((item) => html`<li>${row(item)}</li>`)}
      ${items.length > MOST_LISTED && html`<li class="muted">and ${number(items.length - MOST_LISTED)} more</li>`}
    </ul>`;
}
