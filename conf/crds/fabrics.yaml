---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fabrics.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: Fabric
    listKind: FabricList
    plural: fabrics
    singular: fabric
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Switches
          type: integer
          jsonPath: .status.counts.switches
        - name: Adapters
          type: integer
          jsonPath: .status.counts.adapters
        - name: Unresolved
          type: integer
          jsonPath: .status.counts.unresolvedAdapters
        - name: Links
          type: integer
          jsonPath: .status.counts.links
        - name: Held
          type: string
          jsonPath: .status.conditions[?(@.type=="Held")].status
        - name: Stale
          type: string
          jsonPath: .status.conditions[?(@.type=="Stale")].status
        - name: Publisher
          type: string
          jsonPath: .status.publisher
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Held")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One InfiniBand subnet.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: An operator's requests to the subnet's publisher.
              properties:
                accept:
                  type: string
                  description: Any new value makes the publisher take the view that it
                    holds back.
                forget:
                  type: object
                  description: Asks the publisher to forget devices that are down.
                  properties:
                    request:
                      type: string
                      description: Any new value starts a request. The status echoes it
                        once it is carried out.
                    devices:
                      type: array
                      description: NICs or switches to forget, if they are down.
                      items:
                        type: string
                    hosts:
                      type: array
                      description: Hosts whose NICs to forget, if they are down.
                      items:
                        type: string
            status:
              type: object
              description: What the publisher saw.
              properties:
                counts:
                  type: object
                  description: The size of the subnet.
                  properties:
                    switches:
                      type: integer
                      description: Switches. Each chip of a director counts.
                    adapters:
                      type: integer
                      description: Channel adapters, the sum of hostAdapters, aggregationNodes
                        and unresolvedAdapters.
                    routers:
                      type: integer
                      description: Routers.
                    links:
                      type: integer
                      description: Cables that are up.
                    hostAdapters:
                      type: integer
                      description: Adapters whose host is known.
                    aggregationNodes:
                      type: integer
                      description: SHARP aggregation nodes, which are part of their switches.
                    unresolvedAdapters:
                      type: integer
                      description: Adapters whose host is not known.
                unresolved:
                  type: array
                  description: The first 2,000 adapters whose host is not known.
                  items:
                    type: object
                    properties:
                      guid:
                        type: string
                        description: The adapter's GUID.
                      description:
                        type: string
                        description: Its node description.
                      reason:
                        type: string
                        description: Why that names no host.
                      switch:
                        type: string
                        description: The name of the switch that it is cabled to.
                      switchID:
                        type: string
                        description: That switch's GUID.
                      port:
                        type: string
                        description: That switch's port.
                findings:
                  type: array
                  description: What sources noticed. A finding changes no label.
                  items:
                    type: object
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
                manager:
                  type: object
                  description: What OpenSM says of itself. An import does not know it.
                  properties:
                    routingEngines:
                      type: array
                      description: The routing engines that it is set to try, in order.
                      items:
                        type: string
                    routingEngine:
                      type: string
                      description: The engine that made the forwarding tables.
                    hasRootGuidFile:
                      type: boolean
                      description: Whether its option root_guid_file is set.
                    standbys:
                      type: integer
                      description: How many other subnet managers could take over. Absent for none.
                publisher:
                  type: string
                  description: The process that last published the subnet.
                accepted:
                  type: string
                  description: The last spec.accept that was carried out.
                forgotten:
                  type: string
                  description: The last spec.forget.request that was carried out.
                endpoint:
                  type: string
                  description: The URL at which the publisher serves counters and events.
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
                  description: Held is true while the publisher distrusts what it sees
                    and changes nothing. Stale is true while no publisher holds the Lease.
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
