---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: switchendpoints.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: SwitchEndpoint
    listKind: SwitchEndpointList
    plural: switchendpoints
    singular: switchendpoint
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Switch
          type: string
          jsonPath: .status.name
        - name: Fabric
          type: string
          jsonPath: .status.fabric
        - name: Tier
          type: integer
          jsonPath: .status.tier
        - name: Connected
          type: string
          jsonPath: .status.conditions[?(@.type=="Connected")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Connected")].reason
        - name: ID
          type: string
          jsonPath: .status.switchID
          priority: 1
        - name: Host
          type: string
          jsonPath: .spec.connection.host
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A switch and its ports. An InfiniBand subnet's publisher makes
            one for each switch, named ib-GUID. An operator makes one for each Ethernet
            switch that is to be followed over gNMI.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: How to reach an Ethernet switch. A hook that has
                leader.eligible set follows it. Without such a hook the status stays empty.
              properties:
                connection:
                  type: object
                  description: Where the switch listens.
                  properties:
                    host:
                      type: string
                      description: Its address or name, with no scheme or port.
                    gnmi:
                      type: object
                      description: Its gNMI service.
                      properties:
                        port:
                          type: integer
                          description: The TCP port. Unset, it is the manufacturer's usual one.
                          minimum: 1
                          maximum: 65535
                        tls:
                          type: string
                          description: Unset, it is verify with a Secret and none without.
                          enum: [verify, skip-verify, none]
                        secretName:
                          type: string
                          description: A Secret in our namespace, with any of the keys ca.crt,
                            tls.crt, tls.key, username and password.
                group:
                  type: string
                  description: The switch's purpose, such as gpu or storage. It is for
                    people, and changes nothing.
                manufacturer:
                  type: string
                  description: The dialect, in any letter case. cloudnix, sonic, arista,
                    cumulus, srlinux, or by default openconfig.
            status:
              type: object
              description: What was seen of the switch.
              properties:
                name:
                  type: string
                  description: From the node name map, else its description or system name,
                    else its ID. Switches that share a name have their IDs appended.
                switchID:
                  type: string
                  description: Its chassis ID or node GUID.
                fabric:
                  type: string
                  description: ethernet, or the name of the InfiniBand subnet.
                description:
                  type: string
                  description: How the switch describes itself.
                assignedName:
                  type: string
                  description: The name that a FabricAction gives it, which wins over any other.
                tier:
                  type: integer
                  description: 1 for a leaf, and higher towards the core.
                downSince:
                  type: string
                  format: date-time
                  description: When the switch was first missed.
                endpoint:
                  type: string
                  description: The URL at which the hook that follows it serves its counters.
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
                  description: Connected is true while the switch is seen. Over gNMI, Stale is
                    true while the ports are only as it last told of them.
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
                ports:
                  type: object
                  description: The switch's ports.
                  properties:
                    details:
                      type: array
                      description: On InfiniBand each port that has or had a link. On Ethernet
                        each port but those for management.
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of the port. On InfiniBand its number.
                          status:
                            type: string
                            description: up or down.
                          width:
                            type: string
                            description: The width of the link, such as 4x.
                          speed:
                            type: string
                            description: On InfiniBand the speed of each lane, such as NDR. On
                              Ethernet that of the port, such as 400G.
                          neighbor:
                            type: object
                            description: The other end. A link that is down keeps its
                              last one.
                            properties:
                              portID:
                                type: string
                                description: The ID of its port.
                              portName:
                                type: string
                                description: The name of its port.
                              sysName:
                                type: string
                                description: Its name.
                              id:
                                type: string
                                description: Its chassis ID or GUID.
                              kind:
                                type: string
                                description: switch, host, aggregationNode or router. Absent if
                                  nothing tells which.
