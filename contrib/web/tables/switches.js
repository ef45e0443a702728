import { tierName } from "../core/format.js";
import { alarmsByDevice, stateVerdict } from "../core/health.js";
import { html, useMemo } from "../core/libraries.js";
import { useLive } from "../core/live.js";
import { useLoads } from "../core/loads.js";
import { NoFabric } from "../parts/absent.js";
import { deviceColumn, FABRIC_COLUMN, FIGURE_COLUMNS, statusColumn } from "../parts/columns.js";
import { Card, Page } from "../parts/layout.js";
import { Table } from "../parts/table.js";

/** @typedef {Switch & import("../parts/columns.js").Measured & {up: number, down: number, alarms?: number}} Row */

/** @type {import("../parts/table.js").Column<Row>[]} */
const COLUMNS = [
  deviceColumn(({ name, id }) => ({ device: name, id }), "Switch"),
  statusColumn(stateVerdict),
  {
    key: "tier",
    title: "Tier",
    facet: true,
    value: ({ tier }) => tierName(tier),
    rank: ({ tier }) => tier ?? 0,
  },
  FABRIC_COLUMN,
  { key: "up", title: "Links", style: "number", value: ({ up }) => up },
  {
    key: "down",
    title: "Down",
    style: "number",
    optional: true,
    value: ({ down }) => down || null,
  },
  {
    key: "alarms",
    title: "Alarms",
    style: "number",
    optional: true,
    value: ({ alarms }) => alarms,
  },
  ...FIGURE_COLUMNS,
  { key: "id", title: "ID", style: "mono", value: ({ id }) => id },
  {
    key: "description",
    title: "Description",
    hidden: true,
    value: ({ description }) => description,
  },
];

/** @param {{switches: Switch[], nested?: boolean}} props */
export function SwitchTable({ switches, nested }) {
  const { model, alarms } = useLive();
  const loads = useLoads();
  const rows = useMemo(() => {
    const alarmed = alarmsByDevice(alarms);
    return switches.map((device) => {
      const cables = model.attachmentsOf(device.id);
      const down = cables.filter(({ link }) => link.state === "down").length;
      return {
        ...device,
        up: cables.length - down,
        down,
        alarms: alarmed.get(device.id)?.length,
        figures: loads.of(device.id),
      };
    });
  }, [switches, model, alarms, loads]);
  return html`<${Table} name="switches" rows=${rows} columns=${COLUMNS} sort="device" nested=${nested} empty=${html`<${NoFabric} />`} />`;
}

export function SwitchesView() {
  return html`<${Page} title="Switches"><${Card} flush><${SwitchTable} switches=${useLive().model.switches} /><//><//>`;
}
