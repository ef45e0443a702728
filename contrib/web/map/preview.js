import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { href } from "../core/router.js";
import { Drawing } from "./drawing.js";
import { gradeByState } from "./grades.js";
import { Layout } from "./layout.js";
import { opening } from "./opening.js";
import { Tree } from "./tree.js";

/** The map as a picture that leads to it. */
export function MapPreview() {
  const live = useLive();
  const layout = useMemo(() => {
    const tree = new Tree(live.model);
    return new Layout(tree, opening(tree, {}));
  }, [live.model]);
  const grader = useMemo(() => gradeByState(live), [layout, live.alarms, live.maintenances]);
  const { width, height } = layout.whole;

  return html`<a class="map preview card" href=${href(["map"])} aria-label="Open the network map">
    <div class="viewport" inert>
      <svg viewBox="-8 -8 ${width + 16} ${height + 16}" style=${{ maxWidth: `${1.4 * width}px` }}><${Drawing} layout=${layout} grader=${grader} /></svg>
    </div>
  </a>`;
}
