import { apiUrl } from "../core/api.js";
import { html } from "../core/libraries.js";
import { href, setQuery, useRoute } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Empty, Page } from "../parts/layout.js";
import { ChangeTable } from "./changes.js";
import { FileChoice, FileList, UploadButton, useShelf } from "./shelf.js";

/** @param {ShelfFile} file */
const buttons = ({
  name,
}) => html`<${Button} onClick=${() => setQuery({ from: name, to: null })}>Compare<//>
  <${Button} url=${href(["map"], { tool: "diff", since: name })}>On the map<//>`;

export function SnapshotsView() {
  const shelf = useShelf();
  const { from, to } = useRoute().query;
  const tools = html`<${UploadButton} shelf=${shelf} argument="from">Add a snapshot or scan<//>
    <${Button} icon="download" url=${apiUrl("snapshot")} download>Download one of now<//>
    ${shelf.writable && html`<${Button} kind="primary" icon="camera" disabled=${shelf.busy} onClick=${() => shelf.change("snapshots", { json: {} })}>Take a snapshot<//>`}`;
  const empty = html`<${Empty} icon="camera" title="No snapshots yet">Take one before you work on the fabric, and compare with it afterwards.<//>`;

  return html`<${Page} title="Snapshots" about="The cabling, firmware and settings of a moment." tools=${tools}>
    <${FileList} shelf=${shelf} kind="snapshot" title="Saved" buttons=${buttons} empty=${empty} />
    <div class="tools">
      <h2>Compare</h2>
      <${FileChoice} shelf=${shelf} kind="snapshot" label="Older" none="Choose a snapshot" argument="from" /> with
      <${FileChoice} shelf=${shelf} kind="snapshot" label="Newer" none="the present" argument="to" />
    </div>
    ${from && html`<${ChangeTable} key=${shelf.changes} from=${from} to=${to} />`}
  <//>`;
}
