---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fabricmaintenances.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: FabricMaintenance
    listKind: FabricMaintenanceList
    plural: fabricmaintenances
    singular: fabricmaintenance
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target
          type: string
          jsonPath: .status.target
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Until
          type: string
          jsonPath: .spec.until
        - name: Reason
          type: string
          jsonPath: .spec.reason
        - name: Message
          type: string
          jsonPath: .status.message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            A part of the fabric that is taken out of use. Deleting it gives the part
            back.
          required: [spec]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: One target, which cannot be changed, and the terms.
              x-kubernetes-validations:
                - rule: >-
                    [has(self.link), has(self.switch), has(self.host), has(self.domain),
                    has(self.deviceGroup)].exists_one(given, given)
                  message: give exactly one of link, switch, host, domain and deviceGroup
                - rule: >-
                    has(self.link) && has(oldSelf.link) && self.link == oldSelf.link ||
                    has(self.switch) && has(oldSelf.switch) && self.switch == oldSelf.switch
                    || has(self.host) && has(oldSelf.host) && self.host == oldSelf.host
                    || has(self.domain) && has(oldSelf.domain) && self.domain == oldSelf.domain
                    || has(self.deviceGroup) && has(oldSelf.deviceGroup) && self.deviceGroup
                    == oldSelf.deviceGroup
                  message: the target cannot be changed, so make another FabricMaintenance
              properties:
                link:
                  type: object
                  description: A cable, by either of its ends.
                  required: [device, port]
                  properties:
                    device:
                      type: string
                      description: A switch's name or ID, or a host.
                      minLength: 1
                      maxLength: 255
                    port:
                      type: string
                      description: The switch's port, or the host's NIC.
                      minLength: 1
                      maxLength: 255
                switch:
                  type: string
                  description: A switch's name or ID, or its SwitchEndpoint.
                  minLength: 1
                  maxLength: 255
                host:
                  type: string
                  description: A FabricNode, or its Node.
                  minLength: 1
                  maxLength: 255
                domain:
                  type: string
                  description: A group, or a domain of a higher tier.
                  minLength: 1
                  maxLength: 255
                deviceGroup:
                  type: string
                  description: A DeviceGroup.
                  minLength: 1
                  maxLength: 255
                reason:
                  type: string
                  description: Why, for people.
                  maxLength: 255
                until:
                  type: string
                  format: date-time
                  description: When it ends by itself.
                force:
                  type: boolean
                  description: Do not wait for the hosts' pods and Slurm jobs.
            status:
              type: object
              description: What the leader decided, and what others answered.
              properties:
                phase:
                  type: string
                  description: Refused, Waiting, Isolating, Drained or Ended.
                reason:
                  type: string
                  description: One word for why it is in that phase.
                message:
                  type: string
                  description: The same for people.
                target:
                  type: string
                  description: The target in words.
                refusedSpec:
                  type: string
                  description: A digest of the spec that was refused.
                request:
                  type: string
                  description: Tells this admission from any other. Answers repeat it.
                forced:
                  type: boolean
                  description: It went ahead with no look at its hosts' jobs.
                drainedAt:
                  type: string
                  format: date-time
                  description: When it was first drained.
                scope:
                  type: object
                  description: What is taken out. It is fixed at the admission.
                  properties:
                    switches:
                      type: array
                      description: Whole switches.
                      items:
                        type: object
                        properties:
                          fabric:
                            type: string
                            description: Its fabric.
                          name:
                            type: string
                            description: Its name.
                          id:
                            type: string
                            description: Its node GUID or chassis ID.
                    links:
                      type: array
                      description: Cables that end on none of those switches.
                      items:
                        type: object
                        properties:
                          fabric:
                            type: string
                            description: Its fabric.
                          at:
                            type: object
                            description: An end that is a switch.
                            properties:
                              device:
                                type: string
                                description: A switch's name, or a host's FabricNode.
                              id:
                                type: string
                                description: A switch's ID, or the GUID of an adapter
                                  with no host.
                              port:
                                type: string
                                description: A switch's port, or a host's NIC.
                          peer:
                            type: object
                            description: The other end.
                            properties:
                              device:
                                type: string
                                description: A switch's name, or a host's FabricNode.
                              id:
                                type: string
                                description: A switch's ID, or the GUID of an adapter
                                  with no host.
                              port:
                                type: string
                                description: A switch's port, or a host's NIC.
                    hosts:
                      type: array
                      description: Whole hosts.
                      items:
                        type: string
                hosts:
                  type: array
                  description: The FabricNodes that lose a link, and so their group label.
                  items:
                    type: string
                unchecked:
                  type: array
                  description: Those that it does not wait for while their link is down.
                  items:
                    type: string
                busy:
                  type: array
                  description: The first few hosts that it waits for.
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The host, or an adapter's GUID.
                      message:
                        type: string
                        description: What it waits for.
                      unknown:
                        type: boolean
                        description: No job was seen, but it is not known to be idle.
                fabrics:
                  type: array
                  description: What each InfiniBand fabric's publisher did.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        type: string
                        description: The fabric.
                      request:
                        type: string
                        description: The request that this answers.
                      state:
                        type: string
                        description: Working, Isolated, Refused, RolledBack, Lifted or
                          Off.
                      message:
                        type: string
                        description: The same for people.
                slurm:
                  type: object
                  description: What slurm-sync saw.
                  properties:
                    request:
                      type: string
                      description: The request that this answers.
                    hosts:
                      type: array
                      description: Each of the hosts.
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The FabricNode.
                          state:
                            type: string
                            description: Busy, Idle, or Absent if Slurm has no such node.
                          message:
                            type: string
                            description: Why it is busy.
