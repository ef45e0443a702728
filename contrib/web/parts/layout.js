// What views are made of.
import { moment, sentence } from "../core/format.js";
import { html, useEffect } from "../core/libraries.js";
import { Icon } from "./icon.js";

/**
 * A view's heading, with its buttons to the right, and its content.
 * @param {object} props
 * @param {string} props.title
 * @param {{title: string, url: string}[]} [props.trail] The views above it.
 * @param {Content} [props.beside] Right after the title.
 * @param {Content} [props.about] A line below it.
 * @param {Content} [props.tools]
 * @param {Content} props.children
 */
export function Page({ title, trail = [], beside, about, tools, children }) {
  useEffect(() => {
    document.title = `${title} · Unifabric`;
  }, [title]);
  return html`<header class="page-head">
      <div class="page-title">
        ${trail.map(({ title, url }) => html`<a class="name" href=${url}>${title}</a><${Icon} name="right" />`)}
        <h1 class="name">${title}</h1>
        ${beside}
      </div>
      <div class="tools">${tools}</div>
      ${about && html`<p class="about">${about}</p>`}
    </header>
    ${children}`;
}

/**
 * @param {{title?: string, tools?: Content, flush?: boolean, children: Content}} props The content
 *   of one that is flush, such as a table, reaches its edges.
 */
export function Card({ title, tools, flush, children }) {
  return html`<section class="card" aria-label=${title}>
    ${title && html`<header><h2>${title}</h2><div class="tools">${tools}</div></header>`}
    <div class=${flush ? "flush" : "padded"}>${children}</div>
  </section>`;
}

/**
 * In place of data: why there is none, and what to turn on.
 * @param {{title: string, icon?: import("./icon.js").IconName, problems?: string[], children?: Content}} props
 */
export function Empty({ title, icon = "info", problems = [], children }) {
  return html`<div class="empty">
    <span class="tone-${icon}"><${Icon} name=${icon} /></span>
    <strong>${title}</strong>
    ${problems.map((problem) => html`<p>${sentence(problem)}</p>`)}
    ${children && html`<p>${children}</p>`}
  </div>`;
}

/** @param {{tone?: Tone, children: Content}} props */
export function Notice({ tone = "warning", children }) {
  return html`<div class="notice tone-${tone}" role="status">
    <${Icon} name=${tone} />
    <div>${children}</div>
  </div>`;
}

/**
 * Beside data: what it lacks.
 * @param {{problems?: (string | false | undefined)[]}} props
 */
export function Problems({ problems = [] }) {
  const lines = [...new Set(problems)].flatMap((text) =>
    text ? html`<p>${sentence(text)}</p>` : [],
  );
  return lines.length > 0 && html`<${Notice}>${lines}<//>`;
}

export function Loading() {
  return html`<div class="empty loading" aria-busy="true">Loading…</div>`;
}

/**
 * What 'show' makes of an answer once it is there, and until then why it is not.
 * @template Data
 * @param {{answer: import("../core/api.js").Answer<Data>, show: (data: Data) => Content}} props
 */
export function Answered({ answer: { data, error }, show }) {
  if (data)
    return html`<${Problems} problems=${[error && `This may be out of date: ${error}`]} />${show(data)}`;
  if (error)
    return html`<${Empty} icon="warning" title="This could not be read" problems=${[error]} />`;
  return html`<${Loading} />`;
}

/** @param {{facts: [string, Content][]}} props Those with no value are left out. */
export function Facts({ facts }) {
  const known = facts.filter(([, value]) => value || value === 0);
  return html`<dl class="facts">
    ${known.map(([name, value]) => html`<div key=${name}><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;
}

/** @param {{time?: string, short?: boolean}} props In RFC 3339. Short, it has no date if that is today's. */
export function Time({ time, short }) {
  const today = moment(new Date().toISOString()).slice(0, "2026-01-31 ".length);
  return (
    time &&
    html`<time datetime=${time} title=${time}>${short ? moment(time).replace(today, "") : moment(time)}</time>`
  );
}
