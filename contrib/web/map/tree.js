// The fabric as a tree of domains, in which every device and every cable has a place.
import { byName, plural } from "../core/format.js";
import { d3 } from "../core/libraries.js";
import { deviceKey, linkId } from "../core/model.js";

/**
 * A host, or an adapter that has none, with its cables to the switches of one branch.
 * @typedef {object} Row
 * @property {string} key
 * @property {Host} [host]
 * @property {Link[]} links
 */

/**
 * @typedef {object} Branch
 * @property {string} id
 * @property {"fabric" | "domain" | "group" | "leaf" | "loose"} kind A leaf is in no group, as on a
 *   storage fabric. Loose hosts are on no leaf.
 * @property {string} name
 * @property {number} tier
 * @property {Branch} [parent]
 * @property {Branch[]} children
 * @property {Switch[]} switches Its own, by rail and name.
 * @property {Row[]} rows
 * @property {Link[]} uplinks The cables that leave it.
 * @property {Link[]} links The cables that are within it, and in no one child.
 */

/** @param {Branch} branch */
export const hasRows = ({ kind }) => kind !== "fabric" && kind !== "domain";

/** @type {(branch?: Branch) => Branch[]} It and those above it. */
export const lineage = (branch) => (branch ? [branch, ...lineage(branch.parent)] : []);

/** @type {(branch: Branch) => Branch[]} It and those below it. */
export const family = (branch) => [branch, ...branch.children.flatMap(family)];

/** @param {Branch} branch Without the guests, which a stray cable brings there. */
const ownRows = ({ kind, name, rows }) =>
  kind === "group" ? rows.filter(({ host }) => host?.group === name) : rows;

/** @param {Branch} branch A group's name is a hash, so it is called after its hosts. */
export function titleOf(branch) {
  const { kind, name, tier } = branch;
  if (kind === "domain" && tier)
    return `${tier === 2 ? "Pod" : `Tier ${tier}`} ${name.slice(0, 8)}`;
  if (kind !== "group") return name;
  const names = ownRows(branch).map(({ key }) => key.split(".")[0]);
  const [first = name, last = first] = [names[0], names.at(-1)];
  const stem = first.replace(/\d+$/, "");
  if (first === last) return first;
  const [from, to] = [first, last].map((each) => each.slice(stem.length));
  // A few hosts may be missing from a range, but it must not be another group's too.
  const isRange = last.startsWith(stem) && Number(to) - Number(from) < 1.4 * names.length;
  return isRange ? `${first} to ${to}` : `${first} +${names.length - 1}`;
}

/** @param {Branch} branch */
export function sizeOf(branch) {
  const all = family(branch);
  const hosts = new Set(
    all
      .flatMap(ownRows)
      .filter(({ links }) => links[0]?.b.kind !== "router")
      .map(({ key }) => key),
  );
  const switches = d3.sum(all, ({ switches }) => switches.length);
  return `${plural(hosts.size, "host")}, ${plural(switches, "switch")}`;
}

/**
 * The names that make up at least that share of all.
 * @param {string[]} names
 * @param {number} share
 */
function common(names, share) {
  const counts = d3.rollups(
    names,
    (same) => same.length,
    (name) => name,
  );
  const most = counts.filter(([, count]) => count >= share * names.length);
  return most
    .map(([name]) => name)
    .sort(byName)
    .join("+");
}

/**
 * A leaf is on the rail of the NICs that are cabled to it, and a switch above on the rail of nearly
 * all below it. One that joins rails is on none.
 * @param {import("../core/model.js").Model} model
 */
function findRails(model) {
  /** @type {Map<string, string>} */
  const rails = new Map();
  for (const { id, tier = 0 } of d3.sort(model.switches, (device) => device.tier ?? 0)) {
    const peers = model.attachmentsOf(id).map(({ far }) => far);
    if (tier === 1) {
      const nics = peers.filter(
        ({ kind, device }) => kind === "host" && model.hostByName.has(device ?? ""),
      );
      rails.set(
        id,
        common(
          nics.map(({ port }) => port ?? ""),
          0.4,
        ),
      );
    } else {
      const below = peers.filter((far) => model.switchById.get(far.id ?? "")?.tier === tier - 1);
      rails.set(
        id,
        common(
          below.map((far) => rails.get(far.id ?? "") ?? ""),
          0.9,
        ),
      );
    }
  }
  return new Set([...rails.values()].filter(Boolean)).size > 1 ? rails : new Map();
}

export class Tree {
  /** @type {Map<string, Branch>} */
  branches = new Map();
  /** @type {Map<string, Branch>} Where a switch or host is, by its key. */
  homes = new Map();

  /** @param {import("../core/model.js").Model} model */
  constructor(model) {
    this.model = model;
    this.linkById = new Map(model.links.map((link) => [linkId(link), link]));
    /** @type {Map<string, string>} */
    this.rails = findRails(model);
    /** The cables between each two switches. */
    this.trunks = d3.group(
      model.links.filter(({ b }) => b.kind === "switch"),
      ({ a }) => a.id,
      ({ b }) => b.id,
    );

    for (const device of model.switches) this.#addSwitch(device);
    this.#addRows();
    for (const link of model.links) this.#addLink(link);
    for (const branch of this.branches.values()) this.#sort(branch);
    this.roots = [...this.branches.values()].filter(({ parent }) => !parent).map(merged);
    this.roots.sort((a, b) => byName(a.name, b.name));
  }

  /**
   * Makes it if it is not there yet.
   * @param {Pick<Branch, "id" | "kind" | "name" | "tier" | "parent">} sketch
   */
  #branch(sketch) {
    let branch = this.branches.get(sketch.id);
    if (!branch) {
      branch = { ...sketch, children: [], switches: [], rows: [], uplinks: [], links: [] };
      this.branches.set(branch.id, branch);
      branch.parent?.children.push(branch);
    }
    return branch;
  }

  /**
   * The domain of that name, or else the fabric.
   * @param {string | undefined} name
   * @param {string} fabric
   * @returns {Branch}
   */
  #domain(name, fabric) {
    const domain = this.model.domainByName.get(name ?? "");
    if (!domain)
      return this.#branch({ id: `fabric/${fabric}`, kind: "fabric", name: fabric, tier: 0 });
    const parent = this.#domain(domain.parent, domain.fabric);
    const { name: id, tier } = domain;
    return this.#branch({ id, kind: tier === 1 ? "group" : "domain", name: id, tier, parent });
  }

  /**
   * @param {Branch} parent
   * @param {string} name
   */
  #loose(parent, name) {
    return this.#branch({ id: `${parent.id}/${name}`, kind: "loose", name, tier: 1, parent });
  }

  /** @param {Switch} device */
  #addSwitch(device) {
    const { id, name, tier } = device;
    let home = this.#domain(device.domain, device.fabric);
    if (home.kind === "fabric" && this.model.domains.some(({ fabric }) => fabric === device.fabric))
      home = this.#branch({
        id: `${home.id}/rest`,
        kind: "domain",
        name: "In no domain",
        tier: 0,
        parent: home,
      });
    if (
      !hasRows(home) &&
      (tier ?? 1) === 1 &&
      this.model.attachmentsOf(id).some(({ far }) => far.kind === "host")
    )
      home = this.#branch({ id: `leaf/${id}`, kind: "leaf", name, tier: 1, parent: home });
    home.switches.push(device);
    this.homes.set(id, home);
  }

  /** @param {Link} link One to a host. */
  #rowsBranch(link) {
    const home = this.homes.get(deviceKey(link.a)) ?? this.#domain(undefined, link.fabric);
    return hasRows(home) ? home : this.#loose(home, "Not on a leaf");
  }

  #addRows() {
    const { hosts, hostByName, domainByName } = this.model;
    const cabled = d3.group(
      this.model.links.filter(({ b }) => b.kind !== "switch"),
      (link) => this.#rowsBranch(link),
      ({ b }) => deviceKey(b),
    );
    for (const [branch, rows] of cabled)
      for (const [key, links] of rows) {
        const host = hostByName.get(key);
        branch.rows.push({ key, host, links });
        if (!this.homes.has(key) || host?.group === branch.id) this.homes.set(key, branch);
      }
    for (const host of hosts.filter(({ name }) => !this.homes.has(name))) {
      const place = this.#domain(host.group, host.nics[0]?.fabric ?? "No fabric");
      const home = domainByName.has(host.group ?? "")
        ? place
        : this.#loose(place, "No known cable");
      home.rows.push({ key: host.name, host, links: [] });
      this.homes.set(host.name, home);
    }
  }

  /** @param {Link} link */
  #addLink(link) {
    const far =
      link.b.kind === "switch" ? this.homes.get(deviceKey(link.b)) : this.#rowsBranch(link);
    const [one, other] = [lineage(this.homes.get(deviceKey(link.a))), lineage(far)];
    one.find((branch) => other.includes(branch))?.links.push(link);
    for (const branch of one) if (!other.includes(branch)) branch.uplinks.push(link);
    for (const branch of other) if (!one.includes(branch)) branch.uplinks.push(link);
  }

  /** @param {Branch} branch */
  #sort({ children, switches, rows }) {
    /** @param {Switch} device */
    const rail = ({ id }) => this.rails.get(id) || "~";
    /** @param {Branch} child */
    const first = (child) =>
      d3.least(
        family(child)
          .flatMap(ownRows)
          .map(({ key }) => key),
        byName,
      ) ?? "";
    /** @param {Branch} child */
    const late = ({ kind, tier }) => (tier ? ["leaf", "loose"].indexOf(kind) : 2);
    const firsts = new Map(
      children.map((child) => [child, child.kind === "leaf" ? child.name : first(child)]),
    );

    switches.sort((a, b) => byName(rail(a), rail(b)) || byName(a.name, b.name));
    rows.sort((a, b) => Number(!a.host) - Number(!b.host) || byName(a.key, b.key));
    children.sort((a, b) => late(a) - late(b) || byName(firsts.get(a) ?? "", firsts.get(b) ?? ""));
  }
}

/**
 * A fabric whose domains all meet in one is drawn as that one, so that one frame does for both.
 * @param {Branch} fabric
 */
function merged(fabric) {
  const tops = fabric.children.filter(({ tier }) => tier > 1);
  if (tops.length !== 1) return fabric;
  const [top] = tops;
  const rest = fabric.children.filter((child) => child !== top);
  Object.assign(top, {
    kind: "fabric",
    name: fabric.name,
    parent: undefined,
    children: [...top.children, ...rest],
    switches: [...top.switches, ...fabric.switches],
    links: [...top.links, ...fabric.links],
    uplinks: [],
  });
  for (const child of rest) child.parent = top;
  return top;
}
