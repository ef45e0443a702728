// The frame round every view: the menu, the bar on top, and what is not being kept current.
import { ActionDialog } from "../actions/dialog.js";
import { moment, number, sentence } from "../core/format.js";
import { isActive, isInForce } from "../core/health.js";
import { html, useErrorBoundary, useLayoutEffect, useRef } from "../core/libraries.js";
import { outage, useLiveSoFar } from "../core/live.js";
import { href, useRoute } from "../core/router.js";
import { toggleTheme, useTheme } from "../core/theme.js";
import { Button } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Empty, Loading, Notice, Page, Problems } from "../parts/layout.js";
import { Status } from "../parts/status.js";
import { Search } from "./search.js";
import { SECTIONS, VIEWS } from "./views.js";

/** @typedef {Partial<import("../core/live.js").Live>} LiveSoFar */

const LOGO = new URL("../icon.svg", import.meta.url).href;

/** @param {{live: LiveSoFar, current: string}} props */
function Menu({ live: { alarms, maintenances }, current }) {
  /** @type {Record<string, number | undefined>} */
  const counts = {
    alarms: alarms?.filter(isActive).length,
    maintenance: maintenances?.filter(isInForce).length,
  };
  /** @param {import("./views.js").View} view */
  const entry = ({ path, title, icon }) =>
    html`<a href=${href([path])} aria-current=${path === current ? "page" : undefined}>
      <${Icon} name=${icon} />${title}
      ${counts[path] ? html`<span class="pill ${path}">${number(counts[path])}</span>` : null}
    </a>`;

  return html`<nav aria-label="Views">
    ${SECTIONS.map(({ title, views }) => html`${title && html`<p>${title}</p>`}${views.map(entry)}`)}
  </nav>`;
}

/** @param {{state: State, lost: boolean}} props */
function Origin({ state, lost }) {
  let status = html`<${Status} tone="good" text="Live" />`;
  if (lost) status = html`<${Status} tone="critical" text="Disconnected" />`;
  else if (state.source === "files") status = html`<${Status} tone="info" text="Saved" />`;
  else if (state.problems?.length)
    status = html`<${Status} tone="warning" text="Not all current" />`;

  return html`<div class="origin">
    <span class="name muted" title=${state.origin}>${state.origin}</span>
    ${state.takenAt && html`<span class="muted">of ${moment(state.takenAt)}</span>`}
    ${state.readOnly && html`<span class="pill">Read-only</span>`}
    ${status}
  </div>`;
}

/** @param {{failure: import("../core/api.js").ApiError}} props */
function Outage({ failure }) {
  return html`<${Notice} tone="critical">
    ${failure.status === 401 ? "unifabric ui has been started again." : sentence(failure.message)}
    ${" What you see is no longer kept current. Each start prints a new URL to open."}
  <//>`;
}

/** @param {{path: string[]}} props */
function CurrentView({ path: [first = "", name, part] }) {
  const [failure] = useErrorBoundary((error) => console.error(error));
  const found = VIEWS.find((view) => view.path === first);
  if (failure)
    return html`<${Empty} icon="critical" title="This view failed" problems=${[String(failure)]} />`;
  if (found && !name) return html`<${found.view} />`;
  if (found?.detail) return html`<${found.detail} name=${name} part=${part} />`;
  return html`<${Page} title="Not found"><${Empty} title="There is no such view" /><//>`;
}

export function Shell() {
  const live = useLiveSoFar();
  const failure = outage.use();
  const theme = useTheme();
  const { path } = useRoute();
  const place = href(path);
  const main = useRef(/** @type {HTMLElement | null} */ (null));

  // As after following a link to another page, the keyboard starts from the top of the view.
  useLayoutEffect(() => {
    main.current?.scrollTo(0, 0);
    main.current?.focus();
  }, [place]);

  return html`<aside class="side">
      <a class="brand" href="#/"><img src=${LOGO} alt="" />Unifabric</a>
      <${Menu} live=${live} current=${path[0] ?? ""} />
    </aside>
    <header class="top">
      <${Search} live=${live} />
      ${live.state && html`<${Origin} state=${live.state} lost=${Boolean(failure)} />`}
      <${Button}
        kind="quiet"
        icon="theme"
        label=${theme === "dark" ? "Use the light theme" : "Use the dark theme"}
        onClick=${toggleTheme}
      />
    </header>
    <main ref=${main} tabindex="-1">
      ${failure && html`<${Outage} failure=${failure} />`}
      <${Problems} problems=${live.state?.problems} />
      ${live.model ? html`<${CurrentView} key=${place} path=${path} />` : !failure && html`<${Loading} />`}
    </main>
    <${ActionDialog} />`;
}
