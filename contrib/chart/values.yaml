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

# The hooks on nodes where unifabric.io/deploy is neither true nor false. One peaks at 15 MB with
# 8 NICs, and idles at under 0.1 % of a core.
hook:
  metricsPort: 5025
  resources:
    requests: {cpu: 5m, memory: 24Mi}
    limits: {memory: 128Mi}

# The hooks on nodes where it is true. One peaks at 61 MB when it leads 5,000 hosts, and at 57 MB
# and 1 % of a core when it follows 256 switches.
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

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
