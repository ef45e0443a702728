// Every action is a form that shows its effect before it can be carried out. The server runs the
// CLI for both, so what is shown is the CLI's dry run.
import { request } from "../core/api.js";
import { sentence } from "../core/format.js";
import { d3, html, useEffect, useLayoutEffect, useRef, useState } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { Store } from "../core/store.js";
import { Button } from "../parts/controls.js";
import { Notice, Problems } from "../parts/layout.js";

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} label
 * @property {string | boolean} [value] What it starts with. A boolean makes it a check box.
 * @property {string} [hint]
 *
 * @typedef {object} Action
 * @property {string} title
 * @property {string} route What follows actions/.
 * @property {string} [verb] Of the button that carries it out. With none, it is only a plan.
 * @property {boolean} [danger]
 * @property {Field[]} fields
 * @property {(values: Record<string, any>) => object | string} body Or what is still missing.
 * @property {(outcome: any) => Content} [effect] What a dry run says besides its results.
 * @property {string} [done] What to say once it is carried out, if the command says nothing.
 */

const TYPING_MS = 250;

const current = new Store(/** @type {Action | null} */ (null));

/** @param {{action: () => Action, kind?: string, icon?: string, children: Content}} props */
export function ActionButton({ action, ...rest }) {
  const { readOnly, source } = useLive().state;
  return (
    !readOnly &&
    source === "cluster" &&
    html`<${Button} onClick=${() => current.set(action())} ...${rest} />`
  );
}

/**
 * @param {string} route
 * @param {object} json
 * @returns {Promise<Outcome>}
 */
const run = (route, json) =>
  request(`actions/${route}`, { json }).catch(({ message }) => ({
    ok: false,
    command: "",
    error: message,
  }));

/** @param {{field: Field, value: string | boolean, onChange: (value: string | boolean) => void}} props */
function Input({ field: { key, label, hint }, value, onChange }) {
  const box = typeof value === "boolean";
  /** @param {{currentTarget: HTMLInputElement}} event */
  const change = ({ currentTarget }) => onChange(box ? currentTarget.checked : currentTarget.value);
  if (box)
    return html`<label class="check"><input type="checkbox" name=${key} checked=${value} onInput=${change} />${label}</label>`;
  return html`<label>${label}<input type="text" name=${key} autocomplete="off" placeholder=${hint} value=${value} onInput=${change} /></label>`;
}

/** @param {{outcome: Outcome, children: Content}} props */
function Said({ outcome: { error, results = [], problems, notes = [], command }, children }) {
  return html`${error && html`<${Notice} tone="critical">${sentence(error)}<//>`}
    ${children}
    ${d3
      .groups(results, ({ subject }) => subject)
      .map(
        ([subject, lines]) => html`<div>
      <span class="name muted">${subject}</span>
      <ul>${lines.map(({ message }) => html`<li>${message}</li>`)}</ul>
    </div>`,
      )}
    ${notes.map((note) => html`<p class="muted">${note}</p>`)}
    <${Problems} problems=${problems} />
    ${command && html`<pre aria-label="The same as a command">${command}</pre>`}`;
}

/** @param {{action: Action}} props */
function Form({ action }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [values, setValues] = useState(() =>
    Object.fromEntries(action.fields.map(({ key, value = "" }) => [key, value])),
  );
  const [preview, setPreview] = useState(
    /** @type {{of: string, outcome: Outcome} | null} */ (null),
  );
  const [result, setResult] = useState(/** @type {Outcome | "pending" | null} */ (null));
  const body = action.body(values);
  const wanted = JSON.stringify(body);
  const fresh = preview?.of === wanted;

  useLayoutEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    if (typeof body === "string") return;
    let late = false;
    const timer = setTimeout(
      async () => {
        const outcome = await run(action.route, { ...body, dryRun: true });
        if (!late) setPreview({ of: wanted, outcome });
      },
      preview ? TYPING_MS : 0,
    );
    return () => {
      late = true;
      clearTimeout(timer);
    };
  }, [wanted]);

  /** @param {Event} event */
  async function carryOut(event) {
    event.preventDefault();
    if (!action.verb || !fresh || !preview.outcome.ok || result || typeof body === "string") return;
    setResult("pending");
    setResult(await run(action.route, { ...body, dryRun: false }));
  }

  const pending = result === "pending";
  const over = result !== null && !pending;
  let said = html`<p class="muted">${typeof body === "string" ? body : "Working it out…"}</p>`;
  if (over)
    said = html`<${Said} outcome=${result}>${result.ok && html`<${Notice} tone="good">${action.done ?? "Done."}<//>`}<//>`;
  else if (preview && typeof body !== "string")
    said = html`<${Said} outcome=${preview.outcome}>${action.effect?.(preview.outcome)}<//>`;

  return html`<dialog ref=${dialog} aria-labelledby="action-title" onCancel=${(/** @type {Event} */ event) => pending && event.preventDefault()} onClose=${() => current.set(null)}>
    <form onSubmit=${carryOut}>
      <h2 id="action-title" class="name">${action.title}</h2>
      <fieldset disabled=${Boolean(result)} hidden=${!action.fields.length}>
        ${action.fields.map(
          (field) => html`<${Input}
          field=${field}
          value=${values[field.key]}
          onChange=${(/** @type {string | boolean} */ value) => setValues({ ...values, [field.key]: value })}
        />`,
        )}
      </fieldset>
      <section class="effect" aria-live="polite" aria-busy=${!over && !fresh && typeof body !== "string"}>
        <h3>${over ? "What happened" : "What would happen"}</h3>
        ${said}
      </section>
      <footer class="tools">
        <${Button} disabled=${pending} onClick=${() => dialog.current?.close()}>${over || !action.verb ? "Close" : "Cancel"}<//>
        ${
          action.verb &&
          !over &&
          html`<${Button}
          type="submit"
          kind=${action.danger ? "danger" : "primary"}
          disabled=${!fresh || !preview.outcome.ok || Boolean(result)}
        >${action.verb}<//>`
        }
      </footer>
    </form>
  </dialog>`;
}

/** It belongs to no view, so that it outlasts the row that it was opened from. */
export function ActionDialog() {
  const action = current.use();
  return action && html`<${Form} action=${action} />`;
}
