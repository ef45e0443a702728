// What is drawn on top of the map: a selection, a path or the changes since a snapshot.
import { d3, html } from "../core/libraries.js";

/**
 * @typedef {object} Emphasis
 * @property {{link: Pick<Link, "a" | "b">, style: string}[]} wires A style is a class in map.css.
 * @property {{area?: import("./layout.js").Area, style: string, sign?: string}[]} rings
 */

/** @param {{layout: import("./layout.js").Layout, emphasis: Emphasis}} props */
export function Overlay({ layout, emphasis: { wires, rings } }) {
  // One path for each style, and one ring for each place, however many cables there are.
  const paths = d3.rollups(
    wires,
    (same) => [...new Set(same.map(({ link }) => layout.wire(link)))].join(""),
    ({ style }) => style,
  );
  const places = new Map(rings.map((ring) => [ring.area, ring]));

  return html`<g>
    ${paths.map(([style, d]) => html`<path class="wire ${style}" d=${d} />`)}
    ${[...places.values()].map(
      ({ area, style, sign }) =>
        area &&
        html`<g class="ring ${style}" transform="translate(${area.x - 2},${area.y - 2})">
          <rect width=${area.width + 4} height=${area.height + 4} rx="6" />
          ${sign && html`<circle r="7" /><text y="4">${sign}</text>`}
        </g>`,
    )}
  </g>`;
}
