// The network map.
import { html, useMemo, useState } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useLoads } from "../core/loads.js";
import { setQuery, useRoute } from "../core/router.js";
import { useChanges } from "../health/changes.js";
import { Button, Choice } from "../parts/controls.js";
import { NoFabric } from "../parts/absent.js";
import { Page, Problems } from "../parts/layout.js";
import { hostCandidate, Picker, switchCandidate } from "../parts/picker.js";
import { DiffPanel, emphasizeChanges } from "./diff.js";
import { Drawing } from "./drawing.js";
import { gradeByFigure, gradeByState, SCALES } from "./grades.js";
import { Layout } from "./layout.js";
import { opening, setAll, toggle } from "./opening.js";
import { Overlay } from "./overlay.js";
import { GradeSign } from "./panel.js";
import { emphasizePath, PathPanel, usePath } from "./path.js";
import { emphasize, resolve, SelectionPanel } from "./selection.js";
import { Tree } from "./tree.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("./grades.js").Grader} Grader */

const COLOURS = ["State", "Load", "Congestion", "Errors"].map((text) => ({
  value: text.toLowerCase(),
  text,
}));

/** @type {(event: Event, name: string) => string | undefined} */
const named = ({ target }, name) =>
  /** @type {Element} */ (target).closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ??
  undefined;

/** @param {string} [colour] */
function useGrader(colour = "") {
  const live = useLive();
  const figure = Object.hasOwn(SCALES, colour) && /** @type {keyof typeof SCALES} */ (colour);
  const loads = useLoads(Boolean(figure));
  const grader = useMemo(
    () => (figure ? gradeByFigure(figure, live.model, loads) : gradeByState(live)),
    [figure, live.model, live.alarms, live.maintenances, figure && loads],
  );
  return { grader, problems: figure ? loads.problems : [] };
}

/** @param {{model: import("../core/model.js").Model}} props */
function Tools({ model }) {
  const { colour = "state", tool } = useRoute().query;
  /** @type {(name: string, icon: string, text: string) => Content} */
  const toolButton = (name, icon, text) =>
    html`<${Button} icon=${icon} aria-pressed=${tool === name} onClick=${() => setQuery({ tool: tool === name ? null : name, select: null })}>${text}<//>`;

  return html`<${Picker}
      label="Find on the map"
      candidates=${() => [...model.hosts.map(hostCandidate), ...model.switches.map(switchCandidate)]}
      onPick=${(/** @type {{value: string}} */ { value }) => setQuery({ find: value, select: `device:${value}`, closed: null, zoom: null })}
    />
    <${Choice} label="Colour by" value=${colour} options=${COLOURS} onChange=${(/** @type {string} */ colour) => setQuery({ colour })} />
    ${toolButton("path", "map", "Path")}${toolButton("diff", "camera", "Changes")}`;
}

/** @param {{tree: Tree, grader: Grader, pointed?: string}} props */
function Legend({ tree, grader, pointed }) {
  const under = resolve(tree, pointed);
  return html`<footer>
    <ul class="legend" aria-label="Legend">
      ${grader.legend.map((grade) => html`<li><${GradeSign} grade=${grade} />${grade.text}</li>`)}
    </ul>
    <span class="pointed name">${under && [under.title, grader.figure(under.links)].filter(Boolean).join(": ")}</span>
    <${Button} kind="quiet" onClick=${() => setAll("open")}>Open all<//>
    <${Button} kind="quiet" onClick=${() => setAll("closed")}>Close all<//>
  </footer>`;
}

/**
 * What the view is on: the domain that was opened last or has what was searched for, or else all.
 * @param {Layout} layout
 * @param {import("../core/router.js").Route["query"]} query
 */
function focusOf({ frames, tree, whole }, { zoom, find, tool, from, to }) {
  if (tool === "path" && from && to) return whole;
  return frames.get(zoom ?? tree.homes.get(find ?? "")?.id ?? "") ?? whole;
}

export function MapView() {
  const { model } = useLive();
  const { query } = useRoute();
  const { tool, select, from, to, find, zoom, all } = query;
  const [pointed, setPointed] = useState(/** @type {string | undefined} */ (undefined));

  const tree = useMemo(() => new Tree(model), [model]);
  const isOpen = useMemo(
    () => opening(tree, query),
    [tree, query.open, query.closed, all, find, from, to],
  );
  const layout = useMemo(() => new Layout(tree, isOpen), [isOpen]);
  const { grader, problems } = useGrader(query.colour);
  const selection = useMemo(() => resolve(tree, select), [tree, select]);
  const { answer, path } = usePath();
  const changes = useChanges(tool === "diff" ? query.since : undefined);

  const emphasis = useMemo(() => {
    if (selection) return emphasize(selection, layout, grader);
    if (path) return emphasizePath(path, layout);
    return emphasizeChanges(changes.data?.changes ?? [], layout);
  }, [layout, grader, selection, path, changes.data]);
  const overlay = useMemo(
    () => html`<${Overlay} layout=${layout} emphasis=${emphasis} />`,
    [emphasis],
  );

  /** @param {Event} event */
  function choose(event) {
    const branch = tree.branches.get(named(event, "toggle") ?? "");
    const chosen = resolve(tree, named(event, "select"));
    if (branch) toggle(query, branch, isOpen(branch));
    else if (tool === "path" && model.hostByName.has(chosen?.key ?? ""))
      setQuery({ [from ? "to" : "from"]: chosen?.key, select: null });
    else setQuery({ select: named(event, "select") });
  }

  /** @param {KeyboardEvent} event The keyboard reaches a domain's devices through the panel. */
  function onKey(event) {
    const id = named(event, "toggle");
    if (event.key === "Escape") setQuery({ select: null });
    if (!id || ![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === " ") choose(event);
    else setQuery({ select: `domain:${id}` });
  }

  if (!tree.roots.length) return html`<${Page} title="Network map"><${NoFabric} /><//>`;

  let panel =
    selection && html`<${SelectionPanel} selection=${selection} tree=${tree} grader=${grader} />`;
  if (tool === "path") panel ??= html`<${PathPanel} answer=${answer} path=${path} />`;
  if (tool === "diff") panel ??= html`<${DiffPanel} answer=${changes} />`;

  return html`<${Page} title="Network map" tools=${html`<${Tools} model=${model} />`}>
    <${Problems} problems=${problems} />
    <div class="map card" onKeyDown=${onKey}>
      <${Viewport}
        whole=${layout.whole}
        focus=${focusOf(layout, query)}
        focusKey=${[zoom, find, all, to].join()}
        overlay=${overlay}
        onClick=${choose}
        onPointerOver=${(/** @type {Event} */ event) => setPointed(named(event, "select"))}
      >
        <${Drawing} layout=${layout} grader=${grader} />
      <//>
      ${panel}
      <${Legend} tree=${tree} grader=${grader} pointed=${pointed} />
    </div>
  <//>`;
}
