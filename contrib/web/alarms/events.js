import { useApi, withQuery } from "../core/api.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { setQuery, useRoute } from "../core/router.js";
import { NoneInCluster } from "../parts/absent.js";
import { placeColumn, severityColumn, timeColumn } from "../parts/columns.js";
import { Select } from "../parts/controls.js";
import { Answered, Card, Page, Problems } from "../parts/layout.js";
import { Table } from "../parts/table.js";

const SPANS = [
  { value: "", text: "Any time" },
  { value: "10m", text: "Last 10 minutes" },
  { value: "1h", text: "Last hour" },
  { value: "24h", text: "Last day" },
];

/** @type {import("../parts/table.js").Column<FabricEvent>[]} */
const COLUMNS = [
  timeColumn("Time", ({ time }) => time),
  severityColumn(({ severity }) => severity),
  { key: "kind", title: "Kind", facet: true, value: ({ kind }) => kind },
  placeColumn(({ at }) => at),
  { key: "message", title: "Message", style: "prose", value: ({ message }) => message },
  { key: "fabric", title: "Fabric", facet: true, hidden: true, value: ({ fabric }) => fabric },
  { key: "hosts", title: "Hosts", hidden: true, value: ({ hosts }) => hosts?.join(" ") },
  { key: "reporter", title: "Reporter", hidden: true, value: ({ reporter }) => reporter },
];

/**
 * A hook. The events come newest first.
 * @param {Arguments} filters
 * @returns {import("../core/api.js").Answer<Items<FabricEvent>>}
 */
export function useEvents(filters) {
  const { events } = useLive().state.versions;
  const answer = useApi(withQuery("events", filters), { version: events });
  const data = useMemo(
    () => answer.data && { ...answer.data, items: answer.data.items.toReversed() },
    [answer.data],
  );
  return { ...answer, data };
}

export function NoEvents() {
  return html`<${NoneInCluster} icon="clock" title="No events">
    Nothing has happened since the daemons started, and the cluster has no Event of ours.
  <//>`;
}

/** @param {{filters: Arguments, nested?: boolean}} props */
export function EventTable({ filters, ...rest }) {
  /** @param {Items<FabricEvent>} data */
  const show = ({ items, problems }) => html`<${Problems} problems=${problems} />
    <${Table} name="events" rows=${items} columns=${COLUMNS} empty=${html`<${NoEvents} />`} ...${rest} />`;
  return html`<${Answered} answer=${useEvents(filters)} show=${show} />`;
}

export function EventsView() {
  const { since } = useRoute().query;
  const span = html`<${Select} label="Time" value=${since} options=${SPANS} onChange=${(/** @type {string} */ since) => setQuery({ since })} />`;
  return html`<${Page} title="Events" about="What happened to links, switches and hosts, newest first." tools=${span}>
    <${Card} flush><${EventTable} filters=${{ since }} /><//>
  <//>`;
}
