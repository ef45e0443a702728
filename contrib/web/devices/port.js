import { DrainButton } from "../actions/drain.js";
import { AlarmTable } from "../alarms/alarms.js";
import { UsualCharts } from "../charts/chart.js";
import { counterTitle } from "../charts/counters.js";
import { withQuery } from "../core/api.js";
import { bandwidth, endText, number, percent, rate } from "../core/format.js";
import { stateVerdict } from "../core/health.js";
import { html } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useCounters } from "../core/loads.js";
import { linkId } from "../core/model.js";
import { href } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Card, Empty, Facts, Page } from "../parts/layout.js";
import { EndLink } from "../parts/links.js";
import { Status } from "../parts/status.js";
import { lengthOf } from "../tables/cables.js";
import { useListing } from "../tables/listing.js";

/** @param {{read: PortCounters, scope: import("../charts/chart.js").Scope}} props */
function Totals({ read: { counters = {}, saturated = [] }, scope }) {
  const facts = Object.entries(counters).map(([counter, total]) => [
    counterTitle(counter),
    html`<a href=${href(["charts"], { counter, ...scope })}>${BigInt(total).toLocaleString("en")}</a>
      ${saturated.includes(counter) && html` <${Status} tone="warning" text="Saturated" />`}`,
  ]);
  return facts.length > 0 && html`<${Card} title="Counters"><${Facts} facts=${facts} /><//>`;
}

/** @param {{id: string, attachment: import("../core/model.js").Attachment}} props */
function CabledPort({ id, attachment: { link, near, far } }) {
  const scope = { fabric: link.fabric, device: near.device, port: near.port };
  /** @type {PortCounters[]} */
  const readings = useCounters(withQuery("daemons/ports", scope)).items ?? [];
  const read = readings.find(({ counters }) => counters) ?? readings.at(0);
  /** @type {InventoryPort[]} */
  const ports = useListing(withQuery("ports", { name: id })).data?.ports ?? [];
  const { guid, lid, module } = ports.find(({ port }) => port === near.port) ?? {};
  const alarms = useLive().alarms.filter(({ status }) =>
    [status?.at, status?.peer].some((end) => endText(end) === endText(near)),
  );

  const facts = [
    ["Leads to", html`<${EndLink} end=${far} />`],
    ["Rate", rate(link)],
    ["Sends", bandwidth(read?.transmitBytesPerSecond)],
    ["Receives", bandwidth(read?.receiveBytesPerSecond)],
    ["Load", percent(read?.load)],
    ["Congestion", percent(read?.congestion)],
    ["Errors in the last hour", number(read?.errorsLastHour)],
    ["Port GUID", guid && html`<span class="mono">${guid}</span>`],
    ["LID", lid],
    ["Module", [module?.form, module?.kind, lengthOf(module)].filter(Boolean).join(", ")],
    ["Part", [module?.vendor, module?.partNumber].filter(Boolean).join(" ")],
    ["Serial number", module?.serialNumber],
    ["Temperature", read?.module?.celsius !== undefined && `${read.module.celsius} °C`],
  ];
  return html`<${Card}><${Facts} facts=${facts} /><//>
    ${alarms.length > 0 && html`<${Card} title="Alarms" flush><${AlarmTable} alarms=${alarms} nested /><//>`}
    <${UsualCharts} scope=${scope} />
    ${read && html`<${Totals} read=${read} scope=${scope} />`}`;
}

/** @param {{id: string, port: string, trail: {title: string, url: string}[]}} props The ID is its device's key. */
export function PortPage({ id, port, trail }) {
  const attachment = useLive()
    .model.attachmentsOf(id)
    .find(({ near }) => near.port === port);
  if (!attachment)
    return html`<${Page} title="Port ${port}" trail=${trail}><${Card}><${Empty} icon="cable" title="No cable of this port is known" /><//><//>`;

  const { link, near } = attachment;
  const tools = html`<${Button} icon="map" url=${href(["map"], { find: id, select: `link:${linkId(link)}` })}>On the map<//>
    <${DrainButton} target=${["link", id, port]} title=${endText(near)} />`;
  return html`<${Page} title="Port ${port}" trail=${trail} beside=${html`<${Status} ...${stateVerdict(link)} />`} tools=${tools}>
    <${CabledPort} id=${id} attachment=${attachment} />
  <//>`;
}
