// What the pages of a host and of a switch share.
import { AlarmTable } from "../alarms/alarms.js";
import { EventTable } from "../alarms/events.js";
import { UsualCharts } from "../charts/chart.js";
import { byName, plural, tierName } from "../core/format.js";
import { alarmsByDevice, hostVerdict, stateVerdict } from "../core/health.js";
import { d3, html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useLoads } from "../core/loads.js";
import { deviceKey } from "../core/model.js";
import { href } from "../core/router.js";
import { Button } from "../parts/controls.js";
import { Card, Empty, Page } from "../parts/layout.js";
import { DeviceLink } from "../parts/links.js";
import { Sign } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { PORT_COLUMNS } from "../tables/ports.js";

/** @param {{noun: string, name: string}} props */
export function Unknown({ noun, name }) {
  return html`<${Page} title=${name}>
    <${Card}><${Empty} icon="search" title="No ${noun} has this name">It may have been renamed or forgotten.<//><//>
  <//>`;
}

/** @param {{name: string}} props A switch's ID, or a host's name. */
export function MapButton({ name }) {
  return html`<${Button} icon="map" url=${href(["map"], { find: name, select: `device:${name}` })}>On the map<//>`;
}

/** @param {{attachments: import("../core/model.js").Attachment[]}} props */
function Neighbours({ attachments }) {
  const { model } = useLive();
  const peers = d3.groups(attachments, ({ far }) => deviceKey(far));
  peers.sort(([, [a]], [, [b]]) => byName(a.far.device ?? "", b.far.device ?? ""));
  if (!peers.length) return html`<${Empty} title="None is known" />`;

  return html`<ul class="neighbours">
    ${peers.map(([, cables]) => {
      const { host, switch: device } = model.find(cables[0].far);
      const verdict = host ? hostVerdict(host) : stateVerdict(device ?? cables[0].link);
      const down = cables.filter(({ link }) => link.state === "down").length;
      const notes = [
        tierName(device?.tier).toLowerCase(),
        cables.length > 1 && plural(cables.length, "cable"),
        down && `${down} down`,
      ];
      return html`<li>
        <${Sign} ...${verdict} /><${DeviceLink} end=${cables[0].far} /><span class="muted">${notes.filter(Boolean).join(", ")}</span>
      </li>`;
    })}
  </ul>`;
}

/**
 * @param {object} props
 * @param {string} props.id A switch's ID, or a host's name.
 * @param {import("../charts/chart.js").Scope} props.scope
 * @param {Nic[]} [props.nics] A host's. Some may have no known cable.
 */
export function DeviceSections({ id, scope, nics }) {
  const { model, alarms, state } = useLive();
  const loads = useLoads();
  const attachments = model.attachmentsOf(id);
  const own = useMemo(() => alarmsByDevice(alarms).get(id), [alarms, id]);
  const ports = useMemo(() => {
    const cabled = attachments.map(({ link, near, far }) => ({ ...link, ...near, peer: far }));
    const bare = nics?.filter(({ name }) => !cabled.some(({ port }) => port === name)) ?? [];
    return [
      ...cabled,
      ...bare.map(({ name, fabric, state }) => ({ device: id, port: name, fabric, state })),
    ].map((port) => ({ ...port, figures: loads.at(port.fabric, port) }));
  }, [model, id, loads]);

  return html`${own && html`<${Card} title="Alarms" flush><${AlarmTable} alarms=${own} nested /><//>`}
    <${Card} title="Ports" flush>
      <${Table} name="ports" rows=${ports} columns=${PORT_COLUMNS} sort="port" nested empty=${html`<${Empty} title="No port has had a link" />`} />
    <//>
    <${UsualCharts} scope=${scope} />
    <${Card} title="Neighbours"><${Neighbours} attachments=${attachments} /><//>
    ${state.source === "cluster" && html`<${Card} title="Events" flush><${EventTable} filters=${{ device: id }} nested /><//>`}`;
}
