---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: devicegroups.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: DeviceGroup
    listKind: DeviceGroupList
    plural: devicegroups
    singular: devicegroup
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Devices
          type: string
          jsonPath: .spec.devices
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Devices or ports that get totals of their own.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: The members.
              properties:
                devices:
                  type: array
                  description: Switches and hosts, by name or ID.
                  items:
                    type: string
                ports:
                  type: array
                  description: Ports, as DEVICE:PORT.
                  items:
                    type: string
            status:
              type: object
              description: Nothing is kept here.
