# No image is published. Build contrib/container/Dockerfile, and either load it on every node under
# this name, or push it to your registry and name that here.
image:
  repository: localhost/unifabric
  tag: "" # Empty: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# As rdmaNeighbor in unifabric.yaml.
features:
  rdmaNeighbor:
    enabled: true
    enableScaleOutLeafGroup: true
    nodeTopoZoneLabelKey: dce.unifabric.io/scaleout-group
    timeToWaitSyncLLDPToFabricNode: 1m
    gpuRdmaNicFilter: ""
    storageRdmaNicFilter: ""
    # If empty, the host's lldpd is left as it is, and the pod's own takes what is named here.
    lldpd:
      socket: "" # Its path on the host, with hostLldpd only. Empty: /run/lldpd.socket
      txInterval: "" # 30 s
      managementIPPattern: "" # The Node's IP
      interfaces: "" # The RDMA NICs

health:
  restoreDelay: 10s
  forgetAfter: 168h

metrics:
  detail: ports # Or summary, devices or full
  interval: 30s
  cableInterval: 10m
  # The Secret that opens /api/v1/ of the hooks that may lead to other machines.
  secretName: ""
  # Names the pods and processes that hold queue pairs. The pods then share the host's PIDs.
  queuePairOwners: false
  # Reads the modules in the NICs. The hook then runs as root, with NET_ADMIN.
  modules: false

latencyProbe:
  enabled: false
  port: 5027
  interval: 30s
  # A device plugin's resource that gives /dev/infiniband. Every node with a hook must have it.
  deviceResource: ""

# As in unifabric.yaml, such as {rules: {linkErrors: {severity: critical, unhealthy: true}}}.
alarms: {}

maintenance:
  # Lets the hooks that may lead list all pods, without which a drain of a Node takes force.
  enabled: false
  # As in unifabric.yaml. They count only with the above.
  ignoredNamespaces: [kube-system]
  automatic: {limit: 0, after: 15m}

# As in unifabric.yaml, for the hooks that may lead. All of this goes into a ConfigMap, so what is
# secret is named as {name: SECRET, key: KEY}.
outputs:
  kubernetes:
    severity: info
  file:
    severity: info
    path: "" # Or /dev/stdout
  syslog:
    severity: "off"
    facility: daemon
    socket: /dev/log # On the host
  # It also takes tokenSecret and caSecret.
  webhook:
    severity: warning
    url: ""
  # It also takes configSecret: an snmp.conf with a defCommunity, or the keys of SNMPv3.
  snmp:
    severity: warning
    target: ""

# The hooks on nodes where unifabric.io/deploy is neither true nor false.
hook:
  metricsPort: 5025
  resources:
    requests: {cpu: 5m, memory: 24Mi}
    limits: {memory: 128Mi}

# The hooks on nodes where it is true. docs/performance.md has the memory that each takes.
leader:
  dryRun: false
  metricsPort: 5026
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}

# The second container of each pod. It holds 10 MB with 10 ports.
lldpd:
  resources:
    requests: {cpu: 5m, memory: 16Mi}
    limits: {memory: 64Mi}

# The lldpd that the nodes already run, in place of that container.
hostLldpd:
  enabled: false
  # The number of its socket's group. List each, if the nodes differ.
  groups: []
  # Only the library that came with an lldpd understands it, so the hook loads the host's.
  library: /usr/lib/x86_64-linux-gnu/liblldpctl.so.4

nodeSelector:
  kubernetes.io/os: linux
# Every taint, such as nvidia.com/gpu: a node without a hook gets no labels.
tolerations:
  - operator: Exists
priorityClassName: ""
maxUnavailable: 10%

# A CronJob that keeps pages of 'unifabric report' on a volume. Its account can only read.
report:
  enabled: false
  schedule: 0 6 * * *
  timeZone: "" # Empty: the controller manager's
  keep: 30
  skip: [] # As check.skip in unifabric.yaml
  existingClaim: "" # Empty: the chart makes one, and leaves it when it is uninstalled
  storageClassName: ""
  size: 1Gi
  tolerations: []
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  disabled: [] # Names of alerts to leave out

# ConfigMaps for the sidecar of Grafana's chart.
dashboards:
  enabled: false
  namespace: "" # Empty: the release's
  labels:
    grafana_dashboard: "1"
  annotations: {}
