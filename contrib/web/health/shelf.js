// The snapshots and cabling plans that the server keeps in its folder.
import { apiUrl, request, useApi } from "../core/api.js";
import { quantity } from "../core/format.js";
import { html, useRef, useState } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { setQuery, useRoute } from "../core/router.js";
import { Button, Select } from "../parts/controls.js";
import { Answered, Card, Problems, Time } from "../parts/layout.js";

/** @typedef {ReturnType<typeof useShelf>} ShelfHook */

/** @param {string} name */
const routeOf = (name) => `files/${encodeURIComponent(name)}`;

/** A hook. What was made of a file is out of date once 'changes' has risen. */
export function useShelf() {
  /** @type {import("../core/api.js").Answer<Shelf>} */
  const answer = useApi("files", { everyMs: 10000 });
  const [changes, setChanges] = useState(0);
  const [{ busy, failure }, setWork] = useState(
    /** @type {{busy?: boolean, failure?: string}} */ ({}),
  );

  /**
   * @param {Parameters<typeof request>} asked
   * @returns {Promise<boolean>} Whether it worked.
   */
  async function change(...asked) {
    setWork({ busy: true });
    const failure = await request(...asked).then(
      () => undefined,
      ({ message }) => message,
    );
    setWork({ failure });
    setChanges(changes + 1);
    answer.reload();
    return !failure;
  }
  return { answer, changes, busy, failure, change, writable: !useLive().state.readOnly };
}

/**
 * A menu of files, whose choice is an argument of the view.
 * @param {{shelf: ShelfHook, kind?: string, label: string, none: string, argument: string}} props
 */
export function FileChoice({ shelf, kind, label, none, argument }) {
  const files = shelf.answer.data?.items.filter((file) => !kind || file.kind === kind) ?? [];
  return html`<${Select}
    label=${label}
    value=${useRoute().query[argument]}
    options=${[{ value: "", text: none }, ...files.map(({ name }) => ({ value: name, text: name }))]}
    onChange=${(/** @type {string} */ name) => setQuery({ [argument]: name })}
  />`;
}

/** @param {{shelf: ShelfHook, argument: string, children: Content}} props The new file becomes that argument of the view. */
export function UploadButton({ shelf, argument, children }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));

  /** @param {{currentTarget: HTMLInputElement}} event */
  async function upload({ currentTarget }) {
    const [file] = currentTarget.files ?? [];
    const name = file.name;
    const taken = shelf.answer.data?.items.some((each) => each.name === name);
    const wanted = !taken || confirm(`Replace ${name}?`);
    if (wanted && (await shelf.change(routeOf(name), { method: "PUT", body: file })))
      setQuery({ [argument]: name });
    currentTarget.value = "";
  }
  return (
    shelf.writable &&
    html`<input type="file" hidden ref=${input} onChange=${upload} />
      <${Button} icon="upload" disabled=${shelf.busy} onClick=${() => input.current?.click()}>${children}<//>`
  );
}

/**
 * @param {object} props
 * @param {ShelfHook} props.shelf
 * @param {string} props.kind
 * @param {string} props.title
 * @param {(file: ShelfFile) => Content} props.buttons
 * @param {Content} props.empty
 */
export function FileList({ shelf, kind, title, buttons, empty }) {
  /** @param {ShelfFile} file */
  const remove = ({ name }) =>
    confirm(`Delete ${name}?`) && shelf.change(routeOf(name), { method: "DELETE" });

  /** @param {Shelf} data */
  function show({ items }) {
    const files = items.filter((file) => file.kind === kind);
    if (!files.length) return empty;
    return html`<div class="scroller files"><table aria-label=${title}><tbody>
      ${files.map(
        (file) => html`<tr key=${file.name}>
        <td class="prose name">${file.name}</td>
        <td><${Time} time=${file.modifiedAt} /></td>
        <td class="number">${quantity(file.bytes, "B")}</td>
        <td><span class="buttons">
          ${buttons(file)}
          <${Button} url=${apiUrl(routeOf(file.name))} download=${file.name}>Download<//>
          ${shelf.writable && !file.given && html`<${Button} onClick=${() => remove(file)}>Delete<//>`}
        </span></td>
      </tr>`,
      )}
    </tbody></table></div>`;
  }
  return html`<${Problems} problems=${[shelf.failure]} />
    <${Card} title=${title} flush tools=${html`<span class="muted mono">${shelf.answer.data?.directory}</span>`}>
      <${Answered} answer=${shelf.answer} show=${show} />
    <//>`;
}
