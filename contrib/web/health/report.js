import { apiUrl } from "../core/api.js";
import { html } from "../core/libraries.js";
import { useRoute } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Page } from "../parts/layout.js";
import { FileChoice, useShelf } from "./shelf.js";

export function ReportView() {
  const url = apiUrl("report", { since: useRoute().query.since });
  const tools = html`<${FileChoice} shelf=${useShelf()} kind="snapshot" label="Changes since" none="Compare with no snapshot" argument="since" />
    <${Button} url=${url} target="_blank" rel="noreferrer">Open to print<//>
    <${Button} icon="download" url=${url} download="unifabric-report.html">Download<//>`;
  return html`<${Page} title="Report" about="One page to read, mail or print." tools=${tools}>
    <iframe class="card report" title="The report" sandbox="" src=${url} />
  <//>`;
}
