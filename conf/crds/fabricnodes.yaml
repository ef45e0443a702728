---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fabricnodes.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: FabricNode
    listKind: FabricNodeList
    plural: fabricnodes
    singular: fabricnode
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Group
          type: string
          jsonPath: .status.group
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Nics
          type: integer
          jsonPath: .status.totalNics
        - name: RdmaHealthy
          type: boolean
          jsonPath: .status.rdmaHealthy
        - name: Stale
          type: string
          jsonPath: .status.conditions[?(@.type=="Stale")].status
        - name: Node
          type: string
          jsonPath: .status.nodeName
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A host's RDMA NICs, the switches behind them, and its health.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: An operator's decisions about the host.
              properties:
                acceptedLeaves:
                  type: array
                  description: Switch IDs. While these are exactly the host's leaves,
                    it is healthy even though its group has others.
                  items:
                    type: string
                forget:
                  type: object
                  description: Asks the host's hook to forget Ethernet NICs that are down.
                  properties:
                    request:
                      type: string
                      description: Any new value starts a request. The status echoes it
                        once it is carried out.
                    devices:
                      type: array
                      description: NICs to forget if they are down, by name, device or GUID.
                      items:
                        type: string
                    hosts:
                      type: array
                      description: Hosts whose NICs to forget, if they are down.
                      items:
                        type: string
            status:
              type: object
              description: What sources saw, and what the leader made of it.
              properties:
                nodeName:
                  type: string
                  description: The Node that this host is. Absent when it is none.
                rdmaHealthy:
                  type: boolean
                  description: Every compute and storage NIC in use is up and has a neighbour.
                totalNics:
                  type: integer
                  description: The number of compute and storage NICs.
                computeNics:
                  type: array
                  description: The NICs that jobs use. The switches behind them decide
                    the group.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [fabric, name]
                  items: &nic
                    type: object
                    required: [fabric, name]
                    properties:
                      name:
                        type: string
                        description: The interface. On InfiniBand the device, as mlx5_0
                          or mlx5_0:2 for its second port, or else the port GUID.
                      fabric:
                        type: string
                        description: ethernet, or the name of the InfiniBand subnet.
                      rdma:
                        type: boolean
                        description: The NIC can do RDMA. No others are listed.
                      state:
                        type: string
                        description: up or down.
                      ipv4:
                        type: string
                        description: Its first IPv4 address, with the prefix length, or
                          empty.
                      ipv6:
                        type: string
                        description: Its first global IPv6 address, with the prefix length,
                          or empty.
                      rdmaDevice:
                        type: string
                        description: The RDMA device, where that is known.
                      guid:
                        type: string
                        description: Its GUID. On InfiniBand that of the port.
                      bond:
                        type: string
                        description: The bond that it is a member of.
                      lldp:
                        type: string
                        description: Set while the NIC has carrier and no neighbour is
                          heard. discovering, silent or unreadable (lldpd cannot be asked).
                      downSince:
                        type: string
                        format: date-time
                        description: When the link was first seen down. InfiniBand only.
                      lldpNeighbor:
                        type: object
                        description: The switch behind the NIC, on InfiniBand too. A link
                          that is down or silent keeps its last one.
                        properties:
                          hostname:
                            type: string
                            description: The switch's name.
                          mac:
                            type: string
                            description: The switch's MAC address, where its chassis ID
                              is one.
                          mgmtIP:
                            type: string
                            description: The switch's management address.
                          port:
                            type: string
                            description: The switch's port.
                          description:
                            type: string
                            description: How the switch describes itself.
                          switchID:
                            type: string
                            description: The switch's chassis ID or node GUID.
                        x-kubernetes-map-type: atomic
                storageNics:
                  type: array
                  description: The NICs that the storage filter selects. They never shape
                    groups or labels.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [fabric, name]
                  items: *nic
                group:
                  type: string
                  description: The ScaleoutLeafGroup that the host belongs to, healthy
                    or not.
                tiers:
                  type: array
                  description: The names of the host's domains, from tier 1 up. The first
                    three are its Node's tier labels.
                  items:
                    type: string
                scaleUp:
                  type: object
                  description: The host's NVLink domain.
                  properties:
                    scaleUpHealthy:
                      type: boolean
                      description: The Node has the label nvidia.com/gpu.clique.
                    domain:
                      type: string
                      description: The value of that label.
                holdDown:
                  type: object
                  description: What delays the return of the group label after a fault.
                  properties:
                    withdrawn:
                      type: boolean
                      description: A fault took the label, and it has not returned.
                    flaps:
                      type: integer
                      description: How many times in a row, with less than 15 minutes
                        between, the label was taken.
                    lastFlapTime:
                      type: string
                      format: date-time
                      description: When the label was last taken.
                    until:
                      type: string
                      format: date-time
                      description: When the label returns, if the host stays healthy.
                adapters:
                  type: array
                  description: Every RDMA port, as the host's hook sees it. InfiniBand
                    publishers use this to name adapters.
                  items:
                    type: object
                    properties:
                      device:
                        type: string
                        description: The RDMA device.
                      port:
                        type: integer
                        description: The port of the device, from 1.
                      linkLayer:
                        type: string
                        description: InfiniBand or Ethernet.
                      guid:
                        type: string
                        description: The port GUID.
                      nodeGUID:
                        type: string
                        description: The node GUID.
                      interfaces:
                        type: array
                        description: The network interfaces on the port.
                        items:
                          type: string
                      addresses:
                        type: array
                        description: Their addresses, with prefix lengths.
                        items:
                          type: string
                      model:
                        type: string
                        description: The adapter's chip, such as MT4129.
                      firmware:
                        type: string
                        description: The version of the firmware that runs.
                      psid:
                        type: string
                        description: The board's ID, which firmware images must match.
                      modules:
                        type: array
                        description: The cables' modules, as their memory describes them.
                        items:
                          type: object
                          properties:
                            interface:
                              type: string
                              description: The interface whose cage holds it.
                            form:
                              type: string
                              description: Such as QSFP28 or OSFP.
                            kind:
                              type: string
                              description: passive-copper, active-copper, active-optical or
                                transceiver.
                            vendor:
                              type: string
                              description: Its maker.
                            partNumber:
                              type: string
                              description: The maker's part number.
                            serialNumber:
                              type: string
                              description: The maker's serial number.
                            lengthCentimeters:
                              type: integer
                              description: The cable's length. A transceiver has none.
                sources:
                  type: array
                  description: The programs that publish this host's NICs.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        type: string
                        description: The fabric. ethernet is the hook.
                      problem:
                        type: string
                        description: Why the source cannot see at present.
                      forgotten:
                        type: string
                        description: The last spec.forget.request that it carried out.
                      storageHost:
                        type: boolean
                        description: The hook runs with inStorageNode.
                findings:
                  type: array
                  description: What sources noticed. A finding changes no label.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [source, check, subject]
                  items:
                    type: object
                    required: [source, check, subject]
                    properties:
                      source:
                        type: string
                        description: The fabric whose source noticed it.
                      check:
                        type: string
                        description: The kind of finding.
                      subject:
                        type: string
                        description: The device or port that it is about.
                      severity:
                        type: string
                        description: info, warning, minor or critical.
                      message:
                        type: string
                        description: What was found.
                ceph:
                  type: object
                  description: Set on a Ceph server whose daemons are set to use RDMA.
                  x-kubernetes-map-type: atomic
                  properties:
                    fsid:
                      type: string
                      description: The ID of its Ceph cluster.
                    devices:
                      type: array
                      description: The RDMA devices that its daemons are set to use.
                      items:
                        type: string
                    messenger:
                      type: string
                      description: What they are for, async+ucx or async+rdma.
                latencyProbe:
                  type: object
                  description: Set while the host's hook has the latency probe on.
                  x-kubernetes-map-type: atomic
                  properties:
                    port:
                      type: integer
                      description: The RDMA port on which it answers.
                    addresses:
                      type: array
                      description: Where it answers, with compute NICs first.
                      maxItems: 32
                      items:
                        type: object
                        properties:
                          address:
                            type: string
                            description: An IP address, with its prefix length.
                          device:
                            type: string
                            description: The RDMA device that has it.
                          fabric:
                            type: string
                            description: The fabric of that device's NIC.
                          storage:
                            type: boolean
                            description: It is a storage NIC.
                latencyPeers:
                  type: array
                  description: The hosts that the leader has chosen for this one to probe.
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The peer's FabricNode.
                      address:
                        type: string
                        description: The peer's IP address.
                      port:
                        type: integer
                        description: The peer's RDMA port.
                      source:
                        type: string
                        description: The address of this host to ask from.
                      device:
                        type: string
                        description: The RDMA device that has that address.
                      sameGroup:
                        type: boolean
                        description: Both hosts are in one group.
                endpoint:
                  type: string
                  description: The URL at which this host's hook serves its counters.
                symptoms:
                  type: array
                  description: The alarm rules that counters or sensors break at present.
                  items:
                    type: object
                    properties:
                      rule:
                        type: string
                        description: The rule, as the config names it.
                      at:
                        type: object
                        description: Where it was counted.
                        properties:
                          device:
                            type: string
                            description: A switch's name, or a host's FabricNode.
                          id:
                            type: string
                            description: A switch's ID, or the GUID of an adapter with no host.
                          port:
                            type: string
                            description: A switch's port, a host's NIC, or a part such as a fan.
                      peer:
                        type: object
                        description: The cable's other end.
                        properties:
                          device:
                            type: string
                            description: A switch's name, or a host's FabricNode.
                          id:
                            type: string
                            description: A switch's ID, or the GUID of an adapter with no host.
                          port:
                            type: string
                            description: A switch's port, a host's NIC, or a part such as a fan.
                      message:
                        type: string
                        description: What was seen when it began.
                      since:
                        type: string
                        format: date-time
                        description: When it began.
                conditions:
                  type: array
                  description: Ready is the health of the compute NICs. Stale is true
                    while the data may be out of date. NodeLinked appears, as False, when
                    a link to a Node was refused or lost. NameClash and
                    CephDevicesDiffer appear while they are true.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type]
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        description: True, False or Unknown.
                        enum: ['True', 'False', Unknown]
                      reason:
                        type: string
                        description: The cause, as one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
