---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fabricactions.unifabric.io
spec:
  group: unifabric.io
  scope: Cluster
  names:
    kind: FabricAction
    listKind: FabricActionList
    plural: fabricactions
    singular: fabricaction
    categories: [unifabric]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: type, type: string, jsonPath: .spec.type}
        - {name: device, type: string, jsonPath: .spec.device}
        - {name: phase, type: string, jsonPath: .status.phase}
        - {name: reason, type: string, jsonPath: .status.reason}
        - {name: message, type: string, jsonPath: .status.message, priority: 1}
        - {name: age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: Something for the OpenSM plugin to do to one InfiniBand device.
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
              description: What to do. Only the name of a rename can be changed.
              required: [type, fabric, device]
              x-kubernetes-validations:
                - rule: has(self.name) == (self.type == 'rename')
                  message: a rename needs a name, and no other action takes one
                - rule: has(self.image) == (self.type == 'firmwareUpgrade')
                  message: a firmwareUpgrade needs an image, and no other action takes one
                - rule: has(self.image) || !has(self.imageVersion)
                  message: imageVersion needs an image
                - rule: self.type != 'rename' || !has(self.maintenance) && !has(self.checkOnly)
                  message: maintenance and checkOnly are for firmware
                - rule: self.fabric != 'ethernet'
                  message: no plugin can reach an Ethernet device
                - rule: >-
                    self == oldSelf || self.type == 'rename' && oldSelf.type == 'rename' &&
                    self.fabric == oldSelf.fabric && self.device == oldSelf.device
                  message: only the name of a rename can be changed
              properties:
                type:
                  type: string
                  description: A rename stands until it is deleted. The others are done once.
                  enum: [rename, firmwareUpgrade, firmwareReset]
                fabric:
                  type: string
                  description: The Fabric that has the device.
                  minLength: 1
                  maxLength: 253
                device:
                  type: string
                  description: The node GUID of a switch or an adapter.
                  maxLength: 18
                  pattern: '^0x[0-9a-f]{16}$'
                name:
                  type: string
                  description: The switch's new name.
                  maxLength: 63
                  pattern: '^[A-Za-z0-9][A-Za-z0-9._-]*$'
                image:
                  type: string
                  description: The name of a file in the plugin's infiniband.actions.firmwareDir.
                  maxLength: 255
                  pattern: '^[A-Za-z0-9][A-Za-z0-9._+-]*$'
                imageVersion:
                  type: string
                  description: The firmware that the image must have, if any.
                  maxLength: 63
                maintenance:
                  type: string
                  description: The FabricMaintenance that has drained the device.
                  maxLength: 253
                checkOnly:
                  type: boolean
                  description: Make every check but that of the drain, and change nothing.
            status:
              type: object
              description: What came of it. The fabric's publisher writes this.
              properties:
                phase:
                  type: string
                  description: Absent until it is taken up.
                  enum: [Running, Succeeded, Failed]
                reason:
                  type: string
                  description: One word for how it stands.
                message:
                  type: string
                  description: The same for people.
                name:
                  type: string
                  description: The name of a rename that this status speaks of.
                executor:
                  type: string
                  description: The process that began a firmware action. No other continues it.
                startedAt:
                  type: string
                  format: date-time
                  description: When a firmware action began.
                finishedAt:
                  type: string
                  format: date-time
                  description: When it ended.
                psid:
                  type: string
                  description: The ID of the device's board.
                version:
                  type: string
                  description: The firmware that the device was running.
                imageVersion:
                  type: string
                  description: The firmware in the image.
