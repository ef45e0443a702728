// A table of what one of the CLI's listings prints.
import { useApi } from "../core/api.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { Answered, Card, Empty, Problems } from "../parts/layout.js";
import { Table } from "../parts/table.js";

/** What the daemons read of firmware and modules comes with no notice. */
const INVENTORY_MS = 30000;

/**
 * A hook that asks again when the topology changes.
 * @param {string | null} route
 */
export function useListing(route) {
  const { versions, daemons } = useLive().state;
  return useApi(route, { version: versions.topology, everyMs: daemons ? INVENTORY_MS : undefined });
}

/**
 * @param {object} props Those of Table, and:
 * @param {import("../core/api.js").Answer<any>} props.answer
 * @param {string} props.list The answer's key that has the rows.
 * @param {(items: any[]) => object[]} [props.prepare] Makes rows of those.
 * @param {string} [props.title]
 */
export function ListingTable({ answer, list, prepare, title, ...rest }) {
  const items = answer.data?.[list];
  const rows = useMemo(() => prepare?.(items ?? []) ?? items ?? [], [items, prepare]);
  /** @param {{problems?: string[], notes?: string[]}} data */
  const show = ({
    problems,
    notes,
  }) => html`<${Problems} problems=${problems} /><${Table} rows=${rows} ...${rest} />
    ${rows.length > 0 && notes?.map((note) => html`<p class="note-below">${note}</p>`)}`;
  return html`<${Card} flush title=${title}><${Answered} answer=${answer} show=${show} /><//>`;
}

/** @param {{title: string, icon: string}} props For what only OpenSM knows. */
export function FromPlugin(props) {
  return html`<${Empty} ...${props}>
    They come from the OpenSM plugin, whose API must be in reach of <code>unifabric ui</code>, or from a snapshot. A scan has none.
  <//>`;
}
