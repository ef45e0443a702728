---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scaleoutleafgroups.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: ScaleoutLeafGroup
    listKind: ScaleoutLeafGroupList
    plural: scaleoutleafgroups
    singular: scaleoutleafgroup
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: healthyNodes
          type: integer
          jsonPath: .status.healthyNodes
        - name: totalNodes
          type: integer
          jsonPath: .status.totalNodes
        - name: healthy
          type: boolean
          jsonPath: .status.healthy
        - name: Switches
          type: string
          jsonPath: .status.switches
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: The hosts behind one set of leaf switches. Its name is the value
            of their group label.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: A group has no settings.
            status:
              type: object
              description: What the leader derived.
              properties:
                healthy:
                  type: boolean
                  description: Every member is healthy.
                healthyNodes:
                  type: integer
                  description: The number of healthy members.
                totalNodes:
                  type: integer
                  description: The number of members.
                nodes:
                  type: array
                  description: The members.
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The member's FabricNode.
                      healthy:
                        type: boolean
                        description: Its Ready condition is true.
                switches:
                  type: array
                  description: The names of the leaves, sorted.
                  items:
                    type: string
                switchIDs:
                  type: array
                  description: Their chassis IDs or node GUIDs, in the same order.
                  items:
                    type: string
                labelKey:
                  type: string
                  description: The key that members' Nodes are labelled with, so that
                    it can be removed when the setting changes.
