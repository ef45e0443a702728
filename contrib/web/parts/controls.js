import { html } from "../core/libraries.js";
import { Icon } from "./icon.js";

/** @typedef {{value: string, text: string, disabled?: boolean, title?: string}} Option */

/**
 * With a 'url' it is a link. One that has only an icon needs a 'label'.
 * @param {object} props
 * @param {import("./icon.js").IconName} [props.icon]
 * @param {"primary" | "danger" | "quiet"} [props.kind]
 * @param {string} [props.url]
 * @param {string} [props.label]
 * @param {Content} [props.children]
 */
export function Button({ icon, kind, url, label, children, ...rest }) {
  const shared = { class: `button ${kind ?? ""}`, "aria-label": label, title: label, ...rest };
  const content = html`${icon && html`<${Icon} name=${icon} />`}${children}`;
  if (url) return html`<a href=${url} ...${shared}>${content}</a>`;
  return html`<button type="button" ...${shared}>${content}</button>`;
}

/** @param {{label: string, value?: string, options: Option[], onChange: (value: string) => void}} props */
export function Select({ label, value = "", options, onChange }) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const change = (event) => onChange(event.currentTarget.value);
  return html`<select aria-label=${label} value=${value} onChange=${change}>
    ${options.map(({ text, ...option }) => html`<option key=${option.value} ...${option}>${text}</option>`)}
  </select>`;
}

/**
 * A row of buttons, of which one is chosen.
 * @param {{label: string, value: string, options: Option[], onChange: (value: string) => void}} props
 */
export function Choice({ label, value, options, onChange }) {
  return html`<div class="choice" role="group" aria-label=${label}>
    ${options.map(
      (option) => html`<button
        type="button"
        aria-pressed=${option.value === value}
        disabled=${option.disabled}
        title=${option.title}
        onClick=${() => onChange(option.value)}
      >${option.text}</button>`,
    )}
  </div>`;
}

/** @param {{label: string, value?: string, onChange: (value: string) => void}} props */
export function FilterBox({ label, value = "", onChange }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const change = (event) => onChange(event.currentTarget.value);
  return html`<span class="with-icon">
    <${Icon} name="search" />
    <input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${change} />
  </span>`;
}
