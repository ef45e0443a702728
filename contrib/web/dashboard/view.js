import { Chart } from "../charts/chart.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useCounters, withoutDoubles } from "../core/loads.js";
import { MapPreview } from "../map/preview.js";
import { NoFabric } from "../parts/absent.js";
import { Card, Page } from "../parts/layout.js";
import { useListing } from "../tables/listing.js";
import { Attention, Inventory, RecentEvents } from "./cards.js";
import { Tiles } from "./tiles.js";
import { TopLists } from "./top.js";
import { TrafficMap } from "./traffic.js";

function Overview() {
  const { daemons } = useLive().state;
  const { items, problems } = useCounters("daemons/traffic");
  const traffic = { items: items && withoutDoubles(items), problems };
  const checks = useListing("check");
  const tiles = html`<${Tiles} traffic=${traffic.items ?? []} checks=${checks} />`;

  // With no daemon, what there is to see comes before what there is not.
  if (!daemons)
    return html`${tiles}
      <div class="columns"><${Attention} checks=${checks} /><${Inventory} /></div>
      <${MapPreview} />
      <div class="columns"><${TrafficMap} ...${traffic} /><${RecentEvents} /></div>`;
  return html`${tiles}
    <${TrafficMap} ...${traffic} />
    <${TopLists} traffic=${traffic.items ?? []} />
    <div class="columns pairs">
      <${Attention} checks=${checks} />
      <${RecentEvents} />
      <${Inventory} />
      <${Chart} title="Load of all ports" counters=${["load"]} scope=${{}} />
    </div>`;
}

export function Dashboard() {
  const { hosts, switches } = useLive().model;
  return html`<${Page} title="Dashboard">
    ${hosts.length + switches.length ? html`<${Overview} />` : html`<${Card}><${NoFabric} /><//>`}
  <//>`;
}
