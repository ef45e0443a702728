# Unifabric's config, with every key at its default. Every key is optional, and so is the file.
# Its place is /etc/unifabric/unifabric.yaml. Relative paths start from this file's folder.
# Durations are written 500ms, 1m30s or 168h. docs/config.md has the details.

# This host's name in Kubernetes. Empty: $NODE_NAME, else the host name.
nodeName: ""
# This host serves storage. It has no compute NICs, and joins no group.
inStorageNode: false
# Where RDMA devices are read. Carrier and addresses still come from netlink.
sysfsRoot: /sys
# Where this host's CRUSH rack and the OpenSM plugin's drains are remembered.
stateDir: /var/lib/unifabric

kubernetes:
  # Empty: $KUBECONFIG, else the pod's service account, else ~/.kube/config.
  kubeconfig: ""
  # For Leases, Events, Secrets and the ConfigMap unifabric-leader.
  namespace: unifabric

# To publish to several clusters, list them here and leave the kubeconfig keys empty:
#   - {name: train, kubeconfig: train.kubeconfig}
#   - {name: infer, kubeconfig: infer.kubeconfig, namespace: fabric}
clusters: []

leader:
  # Whether this program may become the one that writes groups and labels: true, false or auto.
  # With auto the OpenSM plugin and "unifabric import" may, and the lldpd hook may not.
  # A hook that may lead also follows Ethernet switches over gNMI.
  eligible: auto
  # Log the Node labels, and write none.
  dryRun: false

# Where the lldpd hook serves /metrics, /healthz, /readyz and /api/v1/. Port 0 is off,
# and "" is every address.
metrics:
  port: 5025
  address: ""
  # The URL that the CLI is told to use. Empty: made of the address and the port.
  url: ""
  # The Secret with the certificate and token that open /api/v1/ to other machines.
  secretName: ""
  # The rest is for every program. How many series: summary, devices, ports or full.
  detail: ports
  # Between readings of counters, and of cables' modules. 0 is never. PerfMgr has its own interval.
  interval: 30s
  cableInterval: 10m
  # Where the hook looks up the processes that hold queue pairs.
  procRoot: /proc

# Measures RDMA round trips between hooks.
latencyProbe:
  enabled: false
  port: 5027
  interval: 30s

rdmaNeighbor:
  # With false, this program publishes no NICs. Only a hook that may lead still works.
  enabled: true
  # With false, there are no groups and no labels.
  enableScaleOutLeafGroup: true
  # The Node label that holds the group.
  nodeTopoZoneLabelKey: dce.unifabric.io/scaleout-group
  # How long a host may wait for its first LLDP neighbours before it is judged without them.
  timeToWaitSyncLLDPToFabricNode: 1m
  # Filters are terms joined by ";", any of which may match:
  #   interface=ens*,!ens2;cidr=172.17.0.0/16,fd00::/8;device=mlx5_4;fabric=storage
  # The compute NICs. Empty: every RDMA NIC that is not storage.
  gpuRdmaNicFilter: ""
  # The storage NICs. It is tried first. Empty: none.
  storageRdmaNicFilter: ""
  lldpd:
    # lldpd's control socket. Empty: liblldpctl's default.
    socket: ""
    # These three change lldpd's own settings, and only when they are set.
    # Seconds between the LLDP frames that lldpd sends, such as 30.
    txInterval: null
    # The management addresses that lldpd announces, such as "10.*".
    managementIPPattern: null
    # The interfaces that lldpd uses, such as "ens*,!ens2".
    interfaces: null

infiniband:
  # This subnet's name. Each subnet that publishes to one cluster needs its own.
  fabric: ib0
  # Empty: kubernetes.kubeconfig.
  kubeconfig: ""
  # As under "metrics", for the OpenSM plugin and "unifabric import --scan --watch".
  metrics:
    port: 5026
    address: 127.0.0.1
    url: ""
    secretName: ""
  # Empty: OpenSM's node_name_map_name, or in the CLI the default of infiniband-diags.
  nodeNameMap: ""
  # A file with lines of "GUID host [device]", for adapters that do not name their host.
  hostMap: ""
  # A regular expression for node descriptions, whose first group is the host.
  hostPattern: ""
  # Globs for the hosts to publish, such as "gpu-*,!gpu-test*".
  hosts: "*"
  # What the plugin may do to the fabric.
  actions:
    # Move the routes off what a FabricMaintenance names.
    drain: false
    # Set the description of an unmanaged switch.
    rename: false
    # Upgrade and reset firmware, with the images in firmwareDir.
    firmware: false
    firmwareDir: ""

check:
  # What "unifabric check" leaves out, as in "unnamed-adapter,host-on-spine:ufm-*".
  skip: ""

# Where Ceph's files are read. None of them is ever changed.
ceph:
  # The folder that holds the host's etc, var/lib, lib/systemd and proc. Empty: /.
  hostRoot: ""
  # Empty: etc/ceph/ceph.conf under hostRoot.
  conf: ""
  # A file with the output of "ceph config dump -f json". Empty: the monitors' values are unknown.
  configDump: ""

health:
  # How long a host must be healthy again before its label returns.
  restoreDelay: 10s
  # How long an InfiniBand host or switch that has vanished is kept as down.
  forgetAfter: 168h

alarms:
  # The most FabricAlarms that there can be.
  limit: 500
  # A severity is info, warning, minor, critical or off. docs/alarms.md explains count and window.
  # With unhealthy, an alarm takes the group label from the hosts that it concerns.
  rules:
    linkErrors: {severity: minor, count: 50, window: 10m, unhealthy: false}
    linkFlaps: {severity: minor, count: 3, window: 10m, unhealthy: false}
    congestion: {severity: warning, count: 25, window: 10m, unhealthy: false}
    pauseStorm: {severity: critical, count: 2000, window: 2m, unhealthy: false}
    powerFault: {severity: minor, count: 2, window: 5m, unhealthy: false}
    fanFault: {severity: minor, count: 2, window: 5m, unhealthy: false}
    temperatureFault: {severity: minor, count: 2, window: 5m, unhealthy: false}
    linkDown: {severity: warning, count: 1, window: 30s, unhealthy: false}
    linkDegraded: {severity: warning, count: 2, window: 1m, unhealthy: false}
    switchDown: {severity: critical, count: 1, window: 10s, unhealthy: false}
    hostDown: {severity: minor, count: 1, window: 5m, unhealthy: false}
    sourceStale: {severity: warning, count: 1, window: 1m, unhealthy: false}
    fabricHeld: {severity: critical, count: 1, window: 30s, unhealthy: false}

maintenance:
  # The namespaces whose pods a drain does not wait for. Empty: none.
  ignoredNamespaces: kube-system
  automatic:
    # The most links that the leader drains by itself for their errors. 0: none.
    limit: 0
    # How long a link's alarm must have been raised.
    after: 15m

# Each output gets the events of at least its severity, once it has a place to send them.
outputs:
  kubernetes:
    severity: info
  # One line of JSON for each event.
  file:
    severity: info
    path: ""
  syslog:
    severity: "off"
    facility: daemon
    socket: /dev/log
  webhook:
    severity: warning
    url: ""
    # A file with a bearer token, and one with the CA of an https URL.
    tokenFile: ""
    caFile: ""
  snmp:
    severity: warning
    # Where traps go, as net-snmp spells it: HOST, HOST:PORT or udp6:[ADDRESS]:PORT.
    target: ""
    community: public
    # A file in the format of snmp.conf, for SNMPv3.
    configFile: ""
