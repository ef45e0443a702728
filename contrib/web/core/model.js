// The topology, with the means to find things in it.
import { d3 } from "./libraries.js";

/** @typedef {{link: Link, near: End, far: End}} Attachment A cable, as one of its ends sees it. */

/**
 * What tells a device from all others: a switch's ID, or a host's name.
 * @param {End} end
 */
export const deviceKey = (end) => (end.kind === "switch" ? end.id : end.device) ?? "";

/** @param {Link} link One end will not do: a dead NIC remembers a port that another may now have. */
export const linkId = ({ a, b }) => `${a.id}/${a.port}/${deviceKey(b)}/${b.port}`;

/** @param {Link} link An aggregation node's link is inside its switch. */
export const isCable = ({ b }) => b.kind !== "aggregationNode";

/**
 * The same for a port, by names, since those are what the counters have.
 * @param {string} fabric
 * @param {End} end
 */
export const portKey = (fabric, end) => `${fabric}\n${end.device}\n${end.port}`;

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} key
 */
const indexBy = (items, key) => new Map(items.map((item) => [key(item), item]));

export class Model {
  /** @type {Map<string, Attachment[]> | undefined} */
  #byDevice;
  /** @type {Map<string, Attachment> | undefined} */
  #byPort;

  /** @param {Topology} topology */
  constructor({ fabrics, hosts, switches, domains, links }) {
    this.fabrics = fabrics;
    this.hosts = hosts;
    this.switches = switches;
    this.domains = domains;
    this.links = links.filter(isCable);
    this.hostByName = indexBy(hosts, (host) => host.name);
    this.switchById = indexBy(switches, (device) => device.id);
    this.switchByName = indexBy(switches, (device) => device.name);
    this.domainByName = indexBy(domains, (domain) => domain.name);
    this.hostsByGroup = d3.group(hosts, (host) => host.group);
    this.switchesByDomain = d3.group(switches, (device) => device.domain);
  }

  /** @returns {Attachment[]} Two for each cable. */
  #attachments() {
    return this.links.flatMap((link) => [
      { link, near: link.a, far: link.b },
      { link, near: link.b, far: link.a },
    ]);
  }

  /** @param {string} key A switch's ID, or a host's name. */
  attachmentsOf(key) {
    this.#byDevice ??= d3.group(this.#attachments(), ({ near }) => deviceKey(near));
    return this.#byDevice.get(key) ?? [];
  }

  /**
   * @param {string} fabric
   * @param {End} end
   */
  attachmentAt(fabric, end) {
    this.#byPort ??= indexBy(this.#attachments(), ({ link, near }) => portKey(link.fabric, near));
    return this.#byPort.get(portKey(fabric, end));
  }

  /**
   * The host or switch that an end from any answer is on. Not all of them say which it is.
   * @param {End} end
   * @returns {{host?: Host, switch?: Switch}}
   */
  find({ id = "", device = "", kind }) {
    const known = this.switchById.get(id);
    if (known) return { switch: known };
    const host = kind === "switch" ? undefined : this.hostByName.get(device);
    if (host) return { host };
    if (kind && kind !== "switch") return {};
    return { switch: this.switchByName.get(device) ?? this.switchById.get(device) };
  }

  /**
   * The same as deviceKey(), for an end that may not say its kind.
   * @param {End} end
   */
  keyOf({ id = "", device = id }) {
    return this.switchById.has(id) ? id : device;
  }

  /**
   * What to call a device in a command: its name, if that is plain and no other's, and else its key.
   * @param {string} key
   */
  wordFor(key) {
    const name = this.switchById.get(key)?.name ?? key;
    const namesakes = [...this.switches, ...this.hosts].filter(
      (each) => each.name.toLowerCase() === name.toLowerCase(),
    );
    return /^\w[\w.-]*$/.test(name) && namesakes.length === 1 ? name : key;
  }

  /**
   * The domain and those above it, from the lowest up.
   * @param {string | undefined} name
   * @returns {Domain[]}
   */
  lineage(name) {
    const domain = this.domainByName.get(name ?? "");
    return domain ? [domain, ...this.lineage(domain.parent)] : [];
  }
}
