import { apiUrl, withQuery } from "../core/api.js";
import { html } from "../core/libraries.js";
import { setQuery, useRoute } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Empty, Page } from "../parts/layout.js";
import { ListingTable, useListing } from "../tables/listing.js";
import { FINDING_COLUMNS } from "./checks.js";
import { FileChoice, FileList, UploadButton, useShelf } from "./shelf.js";

/** @param {{plan: string}} props */
function Differences({ plan }) {
  return html`<${ListingTable}
    title="Differences from ${plan}"
    answer=${useListing(withQuery("check", { plan, only: "plan-*" }))}
    list="findings"
    name="differences"
    columns=${FINDING_COLUMNS}
    empty=${html`<${Empty} icon="good" title="It is cabled as planned" />`}
  />`;
}

export function PlanView() {
  const shelf = useShelf();
  const { plan = shelf.answer.data?.items.find(({ kind }) => kind === "plan")?.name } =
    useRoute().query;
  const tools = html`<${FileChoice} shelf=${shelf} kind="snapshot" label="A snapshot as the plan" none="Use a snapshot as the plan" argument="plan" />
    <${Button} icon="download" url=${apiUrl("plan")} download>Today's cabling as a plan<//>
    <${UploadButton} shelf=${shelf} argument="plan">Add a plan<//>`;
  const empty = html`<${Empty} icon="cable" title="No plan yet">
    A plan is a CSV file with a row for each cable, such as <code>Switch,Port,Host,NIC</code>. Add one here, or give it with <code>--plan</code>.
  <//>`;

  return html`<${Page} title="Cabling plan" tools=${tools}>
    <${FileList}
      shelf=${shelf}
      kind="plan"
      title="Plans"
      buttons=${(/** @type {ShelfFile} */ { name }) => html`<${Button} aria-pressed=${name === plan} onClick=${() => setQuery({ plan: name })}>Compare<//>`}
      empty=${empty}
    />
    ${plan && html`<${Differences} key=${shelf.changes} plan=${plan} />`}
  <//>`;
}
