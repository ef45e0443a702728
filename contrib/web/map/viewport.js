// The window on the map, which zooms and pans by mouse, touch and keyboard.
import { d3, html, useLayoutEffect, useMemo, useRef } from "../core/libraries.js";
import { Button } from "../parts/controls.js";

/** @typedef {import("./layout.js").Area} Area */

const MARGIN = 16;
const LARGEST_FIT = 1.45;
const STEP = 80;
const PANEL = 420;

/**
 * @param {object} props
 * @param {Area} props.whole
 * @param {Area} props.focus It is kept in view until the user moves the map.
 * @param {string} props.focusKey When this changes, 'focus' is brought into view again.
 * @param {Content} props.overlay
 * @param {Content} props.children
 */
export function Viewport({ whole, focus, focusKey, overlay, children, ...rest }) {
  const svg = useRef(/** @type {SVGSVGElement | null} */ (null));
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const held = useRef(/** @type {Area | null} */ (null));
  const size = useRef({ width: 0, height: 0 });
  const zoom = useMemo(
    () =>
      /** @type {import("d3").ZoomBehavior<SVGSVGElement, unknown>} */ (d3.zoom())
        .extent(() => [
          [0, 0],
          [size.current.width, size.current.height],
        ])
        .scaleExtent([0.02, 4])
        .clickDistance(4)
        .on("zoom", ({ transform, sourceEvent }) => {
          d3.select(frame.current).selectAll(":scope > svg > g").attr("transform", transform);
          if (sourceEvent) held.current = null;
        }),
    [],
  );
  const canvas = () => d3.select(/** @type {SVGSVGElement} */ (svg.current));

  /** @param {Area | null} area */
  function hold(area) {
    held.current = area;
    const { width, height } = size.current;
    if (!area || !width) return;
    const scale = Math.min(
      (width - 2 * MARGIN) / area.width,
      (height - 2 * MARGIN) / area.height,
      LARGEST_FIT,
    );
    const centred = d3.zoomIdentity.translate(width / 2, height / 2).scale(scale);
    zoom.transform(
      canvas(),
      centred.translate(-area.x - area.width / 2, -area.y - area.height / 2),
    );
  }

  /** @type {(x: number, y: number, factor?: number) => void} */
  function move(x, y, factor = 1) {
    const { k } = d3.zoomTransform(/** @type {Element} */ (svg.current));
    held.current = null;
    canvas()
      .call(zoom.translateBy, x / k, y / k)
      .call(zoom.scaleBy, factor);
  }

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => move(STEP, 0),
    ArrowRight: () => move(-STEP, 0),
    ArrowUp: () => move(0, STEP),
    ArrowDown: () => move(0, -STEP),
    "+": () => move(0, 0, 1.4),
    "=": () => move(0, 0, 1.4),
    "-": () => move(0, 0, 1 / 1.4),
    0: () => hold(whole),
  };

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @param {MouseEvent} event What was clicked stays where it is, unless the panel will cover it. */
  function onClick({ target, clientX }) {
    if (/** @type {Element} */ (target).closest("[data-select]") && clientX < innerWidth - PANEL)
      held.current = null;
  }

  /** @param {{target: Element}} event What the Tab key reaches must be seen. */
  function onFocus({ target }) {
    const [outer, inner] = [/** @type {Element} */ (frame.current), target].map((each) =>
      each.getBoundingClientRect(),
    );
    const seen =
      inner.left >= outer.left &&
      inner.right <= outer.right &&
      inner.top >= outer.top &&
      inner.bottom <= outer.bottom;
    if (!seen && target.matches(":focus-visible"))
      move(outer.x + outer.width / 2 - inner.x, outer.y + outer.height / 2 - inner.y);
  }

  useLayoutEffect(() => {
    const sizes = new ResizeObserver(([{ contentRect }]) => {
      size.current = contentRect;
      hold(held.current);
    });
    canvas().call(zoom).on("dblclick.zoom", null);
    sizes.observe(/** @type {Element} */ (frame.current));
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => hold(focus), [focusKey]);
  useLayoutEffect(() => {
    if (held.current) hold(focus);
  }, [focus.x, focus.y, focus.width, focus.height]);

  return html`<div class="viewport" ref=${frame} onKeyDown=${onKey} onClick=${onClick}>
    <svg ref=${svg} tabindex="0" role="group" aria-label="Map. Arrow keys move it, + and - zoom, and 0 shows all" onfocusin=${onFocus} ...${rest}>
      <g>${children}</g>
    </svg>
    <svg class="overlay" aria-hidden="true"><g>${overlay}</g></svg>
  </div>
  <div class="zoom">
    <${Button} kind="quiet" icon="plus" label="Zoom in" onClick=${keys["+"]} />
    <${Button} kind="quiet" icon="minus" label="Zoom out" onClick=${keys["-"]} />
    <${Button} kind="quiet" icon="fit" label="Show all" onClick=${keys[0]} />
  </div>`;
}
