// The answers of /api/v1/, as docs/web-api.md describes them. All of their text is untrusted.

type Content = import("preact").ComponentChildren;
type Arguments = Record<string, string | number | boolean | null | undefined>;

/** What decides a thing's colour and its sign. */
type Tone = "good" | "info" | "warning" | "minor" | "critical" | "unknown" | "maintenance";
type Severity = "info" | "warning" | "minor" | "critical";
type LinkState = "up" | "down";

interface Items<Item> {
  items: Item[];
  problems?: string[];
}

interface State {
  revision: string;
  versions: Record<string, string>;
  ready: boolean;
  version: string;
  source: "cluster" | "files";
  origin: string;
  takenAt?: string;
  readOnly: boolean;
  prometheus: boolean;
  daemons: boolean;
  problems?: string[];
}

/** A device, or one of its ports. */
interface End {
  device?: string;
  port?: string;
  id?: string;
  kind?: string;
  description?: string;
}

interface Fabric {
  name: string;
  kind: "infiniband" | "ethernet";
  state: string;
  message?: string;
  publisher?: string;
  engine?: string;
  counts?: Record<string, number>;
  unresolved?: Record<string, string>[];
}

interface Nic {
  name: string;
  fabric: string;
  role: "compute" | "storage";
  state?: LinkState;
  guid?: string;
  ipv4?: string;
}

interface Host {
  name: string;
  node?: string;
  status: string;
  healthy?: boolean;
  stale?: boolean;
  detail?: string;
  group?: string;
  domain?: string;
  storageHost?: boolean;
  nics: Nic[];
}

interface Switch {
  id: string;
  name: string;
  fabric: string;
  tier?: number;
  state?: LinkState;
  stale?: boolean;
  description?: string;
  resource?: string;
  domain?: string;
}

interface Domain {
  name: string;
  tier: number;
  fabric: string;
  parent?: string;
}

interface Link {
  fabric: string;
  a: End;
  b: End;
  state?: LinkState;
  width?: string;
  speed?: string;
  stale?: boolean;
}

interface Topology {
  fabrics: Fabric[];
  hosts: Host[];
  switches: Switch[];
  domains: Domain[];
  links: Link[];
}

interface Metadata {
  name: string;
  creationTimestamp?: string;
  labels?: Record<string, string>;
}

interface Alarm {
  metadata: Metadata;
  spec?: { acknowledged?: boolean; silencedUntil?: string; comment?: string };
  status?: {
    rule?: string;
    severity?: Severity;
    state?: string;
    fabric?: string;
    at?: End;
    peer?: End;
    hosts?: string[];
    message?: string;
    since?: string;
  };
}

interface Piece {
  fabric: string;
  at: End;
  peer?: End;
}

interface Maintenance {
  metadata: Metadata;
  spec: {
    link?: { device: string; port: string };
    switch?: string;
    host?: string;
    domain?: string;
    deviceGroup?: string;
    reason?: string;
    until?: string;
    force?: boolean;
  };
  status?: {
    phase?: string;
    reason?: string;
    message?: string;
    target?: string;
    hosts?: string[];
    scope?: { switches?: { name?: string; id: string }[]; links?: Piece[]; hosts?: string[] };
  };
}

interface DeviceGroup {
  metadata: Metadata;
  spec?: {
    devices?: string[];
    ports?: string[];
    selector?: { kind?: string; tier?: number; matchLabels?: Record<string, string> };
  };
}

interface FabricEvent {
  id: string;
  time: string;
  severity: Severity;
  kind: string;
  message: string;
  fabric?: string;
  at?: End;
  peer?: End;
  hosts?: string[];
  alarm?: string;
  maintenance?: string;
  reporter?: string;
}

interface Finding {
  check: string;
  severity: Severity;
  subject: string;
  message: string;
  title?: string;
  remedy?: string;
  unknown?: boolean;
  at?: End;
  peer?: End;
}

// Counters

interface Source {
  fabric: string;
  source: string;
  ageSeconds?: number;
  stale?: boolean;
  problem?: string;
}

interface Spread {
  min: number;
  avg: number;
  max: number;
}

interface Totals {
  ports: number;
  transmitBytesPerSecond?: number;
  receiveBytesPerSecond?: number;
  load?: Spread;
  congestion?: Spread;
}

interface TierTraffic {
  tier: string;
  ports: number;
  bytesPerSecond?: number;
  load?: Spread;
  congestion?: Spread;
  busiest?: End;
  mostCongested?: End;
}

type DeviceTraffic = Totals & End;

interface Traffic extends Source {
  ports?: { total: number; read: number };
  tiers?: TierTraffic[];
  servers?: Record<string, DeviceTraffic[]>;
  switches?: Record<string, DeviceTraffic[]>;
}

interface GroupTraffic extends Source, Totals {
  name: string;
  devices: number;
  notFound?: string[];
}

interface PortCounters extends Source, End {
  peerDevice?: string;
  peerPort?: string;
  tier?: string;
  up?: boolean;
  load?: number;
  congestion?: number;
  errorsLastHour?: number;
  transmitBytesPerSecond?: number;
  receiveBytesPerSecond?: number;
  saturated?: string[];
  counters?: Record<string, string>;
  module?: { celsius?: number };
}

type Figure = number | null;

interface Loads extends Source {
  devices?: { device: string; ports: [string, Figure, Figure, Figure, Figure, Figure][] }[];
}

interface Series extends Source {
  counter: string;
  ports?: number;
  start: number;
  stepSeconds: number;
  values: Figure[];
  max?: Figure[];
  incomplete?: boolean;
}

// The inventory

interface Module {
  form?: string;
  kind?: string;
  vendor?: string;
  partNumber?: string;
  serialNumber?: string;
  lengthCentimeters?: number;
}

interface InventoryEnd extends End {
  guid?: string;
  lid?: number;
  module?: Module;
}

interface InventoryDevice {
  fabric?: string;
  id: string;
  kind: string;
  name?: string;
  rdmaDevice?: string;
  description?: string;
  model: string;
  firmware: string;
  psid: string;
  lid?: number;
  state?: LinkState;
  stale?: boolean;
}

interface InventoryPort extends InventoryEnd {
  fabric: string;
  state?: LinkState;
  stale?: boolean;
  width?: string;
  speed?: string;
  peer?: InventoryEnd;
}

interface InventoryCable extends Link {
  a: InventoryEnd;
  b: InventoryEnd;
}

interface Partition {
  fabric: string;
  pkey: string;
  name?: string;
  fullMembers: number;
  limitedMembers: number;
  hosts?: string[];
}

interface PartitionMember extends InventoryEnd {
  fabric: string;
  pkey: string;
  name?: string;
  full?: boolean;
}

interface VirtualPort extends InventoryEnd {
  fabric: string;
  aliasGUID: string;
}

// Routes, changes and files

interface Hop {
  step: number;
  from: End;
  to: End;
  load?: number;
  congestion?: number;
  errorsLastHour?: number;
}

interface Path {
  fabric: string;
  traced: boolean;
  outcome: string;
  message?: string;
  from: End;
  to: End;
  hops?: Hop[];
}

interface Change {
  kind: string;
  type: string;
  subject: string;
  before: string;
  after: string;
  at?: End;
  peer?: End;
  formerPeer?: End;
}

interface Changes {
  changes: Change[];
  problems?: string[];
}

interface ShelfFile {
  name: string;
  kind: "snapshot" | "plan";
  bytes: number;
  modifiedAt: string;
  given?: boolean;
}

interface Shelf extends Items<ShelfFile> {
  directory: string;
}

// The daemons

interface Daemon {
  name: string;
  url: string;
  reachable: boolean;
  problem?: string;
}

interface Lease {
  name: string;
  holder?: string;
  renewedAt?: string;
  alive: boolean;
}

interface Manager {
  fabric: string;
  version?: string;
  portGuid?: string;
  status?: { routingEngine?: string; routingEngines?: string[]; standbys?: number };
  options?: Record<string, string>;
}

interface Log {
  daemon: string;
  fabric?: string;
  problem?: string;
  lines?: { time?: string; level: string; text: string }[];
}

// Actions

/** What all actions answer. The rest is the command's own JSON. */
interface Outcome {
  ok: boolean;
  command: string;
  error?: string;
  problems?: string[];
  notes?: string[];
  results?: { subject: string; message: string }[];
}

interface FirmwareStep {
  device: string;
  adapter?: string;
  firmware?: string;
  state: string;
  message?: string;
}

interface Members {
  devices?: string[];
  ports?: string[];
  notFound?: string[];
}
