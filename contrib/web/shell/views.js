// Every view, in the order of the menu. A new one is a file, and a row here.
import { MaintenanceView } from "../actions/maintenance.js";
import { AlarmsView } from "../alarms/alarms.js";
import { EventsView } from "../alarms/events.js";
import { ChartsView } from "../charts/view.js";
import { Dashboard } from "../dashboard/view.js";
import { DeviceGroupPage } from "../devices/device-group.js";
import { GroupPage } from "../devices/group.js";
import { HostPage } from "../devices/host.js";
import { SwitchPage } from "../devices/switch.js";
import { ChecksView } from "../health/checks.js";
import { DaemonsView } from "../health/daemons.js";
import { LogsView } from "../health/logs.js";
import { PlanView } from "../health/plan.js";
import { ReportView } from "../health/report.js";
import { SnapshotsView } from "../health/snapshots.js";
import { MapView } from "../map/view.js";
import { CablesView } from "../tables/cables.js";
import { DeviceGroupsView } from "../tables/device-groups.js";
import { FirmwareView } from "../tables/firmware.js";
import { GroupsView } from "../tables/groups.js";
import { HostsView } from "../tables/hosts.js";
import { PartitionsView } from "../tables/pkeys.js";
import { PortsView } from "../tables/ports.js";
import { SwitchesView } from "../tables/switches.js";
import { VirtualPortsView } from "../tables/vports.js";

/**
 * @typedef {object} View
 * @property {string} path The first part of the URL's fragment.
 * @property {string} title
 * @property {import("../parts/icon.js").IconName} icon
 * @property {() => Content} view
 * @property {(props: {name: string, part?: string}) => Content} [detail] For PATH/NAME[/PART].
 */

/** @type {{title?: string, views: View[]}[]} */
// prettier-ignore
export const SECTIONS = [
  { views: [
    { path: "", title: "Dashboard", icon: "dashboard", view: Dashboard },
    { path: "map", title: "Network map", icon: "map", view: MapView },
    { path: "charts", title: "Charts", icon: "chart", view: ChartsView },
    { path: "alarms", title: "Alarms", icon: "bell", view: AlarmsView },
    { path: "events", title: "Events", icon: "clock", view: EventsView },
    { path: "maintenance", title: "Maintenance", icon: "maintenance", view: MaintenanceView },
  ] },
  { title: "Inventory", views: [
    { path: "hosts", title: "Hosts", icon: "host", view: HostsView, detail: HostPage },
    { path: "switches", title: "Switches", icon: "switch", view: SwitchesView, detail: SwitchPage },
    { path: "ports", title: "Ports", icon: "port", view: PortsView },
    { path: "cables", title: "Cables", icon: "cable", view: CablesView },
    { path: "firmware", title: "Firmware", icon: "chip", view: FirmwareView },
    { path: "groups", title: "Groups", icon: "group", view: GroupsView, detail: GroupPage },
    { path: "device-groups", title: "Device groups", icon: "tag", view: DeviceGroupsView, detail: DeviceGroupPage },
    { path: "pkeys", title: "P_Keys", icon: "key", view: PartitionsView },
    { path: "vports", title: "Virtual ports", icon: "copy", view: VirtualPortsView },
  ] },
  { title: "Health", views: [
    { path: "daemons", title: "Daemons", icon: "pulse", view: DaemonsView },
    { path: "logs", title: "Logs", icon: "list", view: LogsView },
    { path: "checks", title: "Checks", icon: "checks", view: ChecksView },
    { path: "plan", title: "Cabling plan", icon: "cable", view: PlanView },
    { path: "snapshots", title: "Snapshots", icon: "camera", view: SnapshotsView },
    { path: "report", title: "Report", icon: "file", view: ReportView },
  ] },
];

export const VIEWS = SECTIONS.flatMap((section) => section.views);
