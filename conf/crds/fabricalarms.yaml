---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fabricalarms.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: FabricAlarm
    listKind: FabricAlarmList
    plural: fabricalarms
    singular: fabricalarm
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Severity
          type: string
          jsonPath: .status.severity
        - name: State
          type: string
          jsonPath: .status.state
        - name: Rule
          type: string
          jsonPath: .status.rule
        - name: Device
          type: string
          jsonPath: .status.at.device
        - name: Acknowledged
          type: boolean
          jsonPath: .spec.acknowledged
          priority: 1
        - name: Silenced-Until
          type: string
          jsonPath: .spec.silencedUntil
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.message
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A fault that has lasted. The leader raises and clears it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: What an operator says of it.
              properties:
                acknowledged:
                  type: boolean
                  description: Somebody is seeing to it.
                silencedUntil:
                  type: string
                  format: date-time
                  description: Until then no output is told of it.
                comment:
                  type: string
                  description: A note for others.
            status:
              type: object
              description: What the leader derived.
              properties:
                rule:
                  type: string
                  description: The rule, as the config names it.
                severity:
                  type: string
                  description: info, warning, minor or critical.
                state:
                  type: string
                  description: Active, or Cleared for one that is kept until its silence ends.
                fabric:
                  type: string
                  description: The fabric.
                at:
                  type: object
                  description: Where the fault shows.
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
                hosts:
                  type: array
                  description: The FabricNodes that it concerns.
                  items:
                    type: string
                message:
                  type: string
                  description: What is wrong.
                since:
                  type: string
                  format: date-time
                  description: When it began.
                countedBy:
                  type: array
                  description: The devices whose counters or sensors show it.
                  items:
                    type: string
                unhealthyHosts:
                  type: array
                  description: The FabricNodes that it makes unhealthy, unless it is braked.
                  items:
                    type: string
                braked:
                  type: boolean
                  description: It makes no host unhealthy, since more than half would be.
                notified:
                  type: boolean
                  description: The outputs last heard that it was raised.
