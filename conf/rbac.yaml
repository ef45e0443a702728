# The namespace, the roles, and the two ServiceAccounts of pods. policies.yaml confines those, and
# the identities that 'unifabric credentials' makes for machines. docs/security.md has the model.
#
#   a hook                    unifabric-hook
#   the plugin, or an import  unifabric-publisher
#   any of them that leads    unifabric-leader as well
#   a hook that leads, for    unifabric-switches as well, which is only a Role
#   switches with a Secret
#   any that opens its API    unifabric-endpoint as well, which is only a Role
#   to other machines
#   any that leads, to drain  unifabric-maintenance as well, which is only a ClusterRole
#   Nodes or bad links
#   a person with the CLI     unifabric-operator
#   a daily report            unifabric-report
#
# The other names are each a ClusterRole and a Role, and both must be bound.
#
# For another namespace, change the Namespace's name and the value of each key "namespace".
---
apiVersion: v1
kind: Namespace
metadata:
  name: unifabric
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-hook
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricnodes]
    verbs: [list, watch, create]
  - apiGroups: [unifabric.io]
    resources: [fabricnodes/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-hook
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-publisher
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricnodes, fabrics]
    verbs: [list, watch, create]
  - apiGroups: [unifabric.io]
    resources: [switchendpoints]
    verbs: [list, watch, create, delete]
  - apiGroups: [unifabric.io]
    resources:
      - fabricactions/status
      - fabricmaintenances/status
      - fabricnodes/status
      - fabrics/status
      - switchendpoints/status
    verbs: [patch]
  - apiGroups: [unifabric.io]
    resources: [devicegroups, fabricactions, fabricalarms, fabricmaintenances]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-publisher
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-leader
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricalarms, fabricnodes, scaleoutleafgroups]
    verbs: [list, watch, create, delete]
  - apiGroups: [unifabric.io]
    resources: [devicegroups, fabricmaintenances, fabrics, switchendpoints]
    verbs: [list, watch]
  - apiGroups: [unifabric.io]
    resources:
      - fabricalarms/status
      - fabricmaintenances/status
      - fabricnodes/status
      - fabrics/status
      - scaleoutleafgroups/status
      - switchendpoints/status
    verbs: [patch]
  # Never create: a Node that was deleted must stay so.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-leader
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [unifabric-leader]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-maintenance
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # For maintenance.automatic.
  - apiGroups: [unifabric.io]
    resources: [fabricmaintenances]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-switches
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  # Each Secret is read by its name, so resourceNames can narrow this to those of the switches.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-endpoint
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [unifabric-endpoint]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-operator
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricalarms, fabricnodes, fabrics, scaleoutleafgroups, switchendpoints]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [unifabric.io]
    resources: [switchendpoints]
    verbs: [create]
  - apiGroups: [unifabric.io]
    resources: [devicegroups, fabricactions, fabricmaintenances]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [unifabric.io]
    resources: [fabricmaintenances/status, fabricnodes/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-operator
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  # By which slurm-sync tells the leader that there is Slurm.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [unifabric-slurm]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [unifabric-leader]
    verbs: [list]
  # The token and the CA of the daemons' endpoints, with no private key.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [unifabric-endpoint-client]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-report
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [unifabric.io]
    resources:
      - devicegroups
      - fabricactions
      - fabricalarms
      - fabricmaintenances
      - fabricnodes
      - fabrics
      - scaleoutleafgroups
      - switchendpoints
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-report
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [unifabric-leader]
    verbs: [list]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [unifabric-endpoint-client]
    verbs: [get]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unifabric-hook
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unifabric-leader
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unifabric-hook:pods
  labels:
    unifabric.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unifabric-hook
subjects:
  - kind: ServiceAccount
    name: unifabric-hook
    namespace: unifabric
  - kind: ServiceAccount
    name: unifabric-leader
    namespace: unifabric
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unifabric-hook:pods
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unifabric-hook
subjects:
  - kind: ServiceAccount
    name: unifabric-hook
    namespace: unifabric
  - kind: ServiceAccount
    name: unifabric-leader
    namespace: unifabric
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unifabric-leader:pods
  labels:
    unifabric.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: unifabric-leader
subjects:
  - kind: ServiceAccount
    name: unifabric-leader
    namespace: unifabric
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unifabric-leader:pods
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unifabric-leader
subjects:
  - kind: ServiceAccount
    name: unifabric-leader
    namespace: unifabric
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unifabric-switches:pods
  namespace: unifabric
  labels:
    unifabric.io/component: rbac
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: unifabric-switches
subjects:
  - kind: ServiceAccount
    name: unifabric-leader
    namespace: unifabric
