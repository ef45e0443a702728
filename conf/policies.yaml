# What RBAC cannot say. These need Kubernetes 1.30, and docs/security.md explains them.
#
# For another namespace, change each "serviceaccount:unifabric:" and "namespace('unifabric')".
# For another nodeTopoZoneLabelKey, add it to the list groupKeys. A former key must stay there until
# the leader has taken it off every Node.
---
# A hook sends a Secret's password wherever a SwitchEndpoint says, so saying it is as good as
# reading the Secret. This one binds everybody.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unifabric-switch-secrets
  labels:
    unifabric.io/component: policy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [unifabric.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [switchendpoints]
  matchConditions:
    - name: names-a-secret
      expression: object.?spec.?connection.?gnmi.?secretName.orValue('') != ''
    - name: sets-the-connection
      expression: oldObject == null || object.?spec.?connection != oldObject.?spec.?connection
  validations:
    - expression: >-
        authorizer.group('').resource('secrets').namespace('unifabric')
        .name(object.spec.connection.gnmi.secretName).check('get').allowed()
      reason: Forbidden
      message: >-
        only those who may get the Secret that spec.connection.gnmi.secretName names may set or
        change this connection
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unifabric-switch-secrets
  labels:
    unifabric.io/component: policy
spec:
  policyName: unifabric-switch-secrets
  validationActions: [Deny]
---
# Whatever leads changes nothing of a Node but our labels. Nor does a hook with its role.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unifabric-leader
  labels:
    unifabric.io/component: policy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [nodes]
  matchConditions:
    - name: leaders
      expression: >-
        request.userInfo.username.matches(
        '^system:serviceaccount:unifabric:unifabric-(leader|opensm|hook|storage)(-.+)?$')
  variables:
    - name: groupKeys
      expression: >-
        ['dce.unifabric.io/scaleout-group']
    - name: ours
      expression: >-
        variables.groupKeys.filter(k, k != 'unifabric.io/deploy') +
        ['unifabric.io/healthy', 'unifabric.io/tier-1', 'unifabric.io/tier-2',
        'unifabric.io/tier-3']
    - name: before
      expression: oldObject.metadata.?labels.orValue({})
    - name: after
      expression: object.metadata.?labels.orValue({})
    - name: foreign
      expression: >-
        (variables.after.filter(k, variables.before[?k] != variables.after[?k]) +
        variables.before.filter(k, !(k in variables.after))).filter(k, !(k in variables.ours))
  validations:
    - expression: size(variables.foreign) == 0
      reason: Forbidden
      messageExpression: >-
        'the leader may not change the label ' + variables.foreign[0] +
        '; if that is or was nodeTopoZoneLabelKey, add it to groupKeys in this policy'
    - expression: object.?spec == oldObject.?spec
      reason: Forbidden
      message: the leader may not change a Node's taints, or anything else in its spec
    - expression: >-
        ['annotations', 'finalizers', 'ownerReferences', 'generateName']
        .all(f, dyn(object.metadata)[?f] == dyn(oldObject.metadata)[?f])
      reason: Forbidden
      message: the leader may not change a Node's annotations, finalizers or owners
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unifabric-leader
  labels:
    unifabric.io/component: policy
spec:
  policyName: unifabric-leader
  validationActions: [Deny]
---
# Whatever leads may drain only a link, and never by force.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unifabric-maintenance
  labels:
    unifabric.io/component: policy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [unifabric.io]
        apiVersions: ["*"]
        operations: [CREATE]
        resources: [fabricmaintenances]
  matchConditions:
    - name: leaders
      expression: >-
        request.userInfo.username.matches(
        '^system:serviceaccount:unifabric:unifabric-(leader|opensm|hook|storage)(-.+)?$')
  validations:
    - expression: has(object.spec.link) && !object.spec.?force.orValue(false)
      reason: Forbidden
      message: the leader may drain only a link, and never by force
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unifabric-maintenance
  labels:
    unifabric.io/component: policy
spec:
  policyName: unifabric-maintenance
  validationActions: [Deny]
---
# A hook writes only what is its own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unifabric-hook
  labels:
    unifabric.io/component: policy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [unifabric.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [fabricnodes, fabricnodes/status]
      - apiGroups: [coordination.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [leases]
  matchConditions:
    - name: hooks
      expression: >-
        request.userInfo.username.matches(
        '^system:serviceaccount:unifabric:unifabric-(hook|hook-.+|storage-.+)$')
  variables:
    - name: account
      expression: request.userInfo.username.split(':')[3]
    # A pod's token names its Node, and a machine's account is unifabric-ROLE-NAME.
    - name: host
      expression: >-
        variables.account == 'unifabric-hook'
        ? request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]
        : variables.account.split('-', 3)[2]
    - name: isLease
      expression: request.resource.resource == 'leases'
    - name: isStatus
      expression: request.?subResource.orValue('') == 'status'
    - name: isStorage
      expression: variables.isStatus && variables.account.startsWith('unifabric-storage-')
    # Each is [] with no hook among the sources, [true] for a storage host's, and else [false].
    - name: oldHook
      expression: >-
        oldObject.?status.?sources.orValue([]).filter(s, s.name == 'ethernet')
        .map(s, s.?storageHost.orValue(false))
    - name: newHook
      expression: >-
        object.?status.?sources.orValue([]).filter(s, s.name == 'ethernet')
        .map(s, s.?storageHost.orValue(false))
    - name: withdraws
      expression: variables.oldHook == [true] && variables.newHook == []
    # Having withdrawn, it takes its symptoms and its endpoint away too.
    - name: tidies
      expression: >-
        variables.oldHook == [] &&
        ['endpoint', 'symptoms'].all(f, !object.?status[?f].hasValue()) &&
        ['computeNics', 'storageNics', 'adapters', 'sources', 'findings', 'ceph', 'latencyProbe']
        .all(f, object.?status[?f] == oldObject.?status[?f])
  validations:
    - expression: variables.host != ''
      reason: Forbidden
      message: a token of unifabric-hook must be bound to a Node, or to a pod on one
    - expression: variables.isLease || object.metadata.name == variables.host
      reason: Forbidden
      messageExpression: >-
        'this identity may write only the FabricNode ' + variables.host +
        ', so that must be its nodeName'
    - expression: >-
        !variables.isLease || object.metadata.name in
        ['unifabric-host-' + variables.host, 'unifabric-clash-' + variables.host]
      reason: Forbidden
      messageExpression: >-
        'this identity may write only the Leases of ' + variables.host +
        ', so that must be its nodeName'
    - expression: >-
        variables.isStatus || object.metadata.?finalizers ==
        (oldObject == null ? optional.none() : oldObject.metadata.?finalizers)
      reason: Forbidden
      message: a hook may not set finalizers
    - expression: variables.isLease || variables.isStatus || size(object.?spec.orValue({})) == 0
      reason: Forbidden
      message: a hook may not set spec, which is the operator's
    - expression: >-
        !variables.isStatus ||
        ['nodeName', 'group', 'tiers', 'conditions', 'rdmaHealthy', 'totalNics', 'scaleUp',
        'holdDown', 'latencyPeers'].all(f, object.?status[?f] == oldObject.?status[?f])
      reason: Forbidden
      message: a hook may not change the leader's fields of the status
    - expression: >-
        !variables.isStatus || object.?status.?symptoms == oldObject.?status.?symptoms ||
        object.?status.?symptoms.orValue([])
        .all(s, s.?at.?device.orValue('') == variables.host)
      reason: Forbidden
      message: a hook may report symptoms only of its own host
    - expression: >-
        !variables.isStorage || variables.withdraws || variables.tidies ||
        (!oldObject.?status.?nodeName.hasValue() && variables.oldHook != [false])
      reason: Forbidden
      message: this FabricNode is a Node's, and a storage host may not take its name
    - expression: >-
        !variables.isStorage || variables.tidies ||
        ((variables.withdraws || variables.newHook == [true]) &&
        object.?status.?computeNics.orValue([]) == oldObject.?status.?computeNics.orValue([]))
      reason: Forbidden
      message: a storage identity may publish only a storage host, so set inStorageNode
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unifabric-hook
  labels:
    unifabric.io/component: policy
spec:
  policyName: unifabric-hook
  validationActions: [Deny]
