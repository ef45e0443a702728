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
              description: The members are all that devices, ports or selector names.
              properties:
                devices:
                  type: array
                  description: Switches and hosts, by name, ID, glob or host list.
                  maxItems: 1024
                  items:
                    type: string
                    maxLength: 255
                ports:
                  type: array
                  description: Ports, as DEVICE:PORT. Each part may be a glob or a host list.
                  maxItems: 1024
                  items:
                    type: string
                    maxLength: 255
                    pattern: "^.+:.+$"
                selector:
                  type: object
                  description: The devices that meet all that is given here.
                  properties:
                    matchLabels:
                      type: object
                      description: Labels of the device's SwitchEndpoint or FabricNode.
                      additionalProperties:
                        type: string
                    kind:
                      type: string
                      description: The kind of device.
                      enum: [switch, host]
                    tier:
                      type: integer
                      description: A switch's tier. Leaves are 1.
                      minimum: 1
            status:
              type: object
              description: Nothing is kept here.
