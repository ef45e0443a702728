# The namespace, and what each program needs. Bind the roles to the identities in your kubeconfigs:
#
#   a hook                    unifabric-hook
#   the plugin, or an import  unifabric-publisher
#   any of them that leads    unifabric-leader as well
#   a hook that leads, for    unifabric-switches as well, which is only a Role
#   switches with a Secret
#   a person with the CLI     unifabric-operator
#
# The other names are each a ClusterRole and a Role, and both must be bound. docs/config.md has the
# commands.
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
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-publisher
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricnodes, fabrics]
    verbs: [list, watch, create]
  - apiGroups: [unifabric.io]
    resources: [switchendpoints]
    verbs: [list, watch, create, delete]
  - apiGroups: [unifabric.io]
    resources: [fabricnodes/status, fabrics/status, switchendpoints/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-publisher
  namespace: unifabric
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-leader
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricnodes, scaleoutleafgroups]
    verbs: [list, watch, create, delete]
  - apiGroups: [unifabric.io]
    resources: [fabrics, switchendpoints]
    verbs: [list, watch]
  - apiGroups: [unifabric.io]
    resources:
      [fabricnodes/status, fabrics/status, scaleoutleafgroups/status, switchendpoints/status]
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
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [unifabric-leader]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-switches
  namespace: unifabric
rules:
  # Each Secret is read by its name, so resourceNames can narrow this to those of the switches.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unifabric-operator
rules:
  - apiGroups: [unifabric.io]
    resources: [fabricnodes, fabrics, scaleoutleafgroups, switchendpoints]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [unifabric.io]
    resources: [fabricnodes/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unifabric-operator
  namespace: unifabric
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
