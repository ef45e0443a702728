{{- $namespace := printf "namespace: %q\n" .Release.Namespace }}
{{- $secret := .Values.metrics.secretName }}
{{- $names := printf "resourceNames: [%q]" ($secret | default "unifabric-endpoint") }}
{{- range .Files.Get "files/rbac.yaml" | splitList "\n---\n" }}
  {{- if not (has (fromYaml .).kind (list nil "Namespace")) }}
---
{{ print . "\n" | replace "namespace: unifabric\n" $namespace
  | replace "resourceNames: [unifabric-endpoint]" $names }}
  {{- end }}
{{- end }}

{{- if $secret }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unifabric-leader-endpoint
  namespace: {{ .Release.Namespace | quote }}
  labels:
    unifabric.io/component: rbac
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: unifabric-endpoint}
subjects:
  - {kind: ServiceAccount, name: unifabric-leader, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{- if (.Values.maintenance).enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: unifabric-maintenance:pods
  labels:
    unifabric.io/component: rbac
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: unifabric-maintenance}
subjects:
  - {kind: ServiceAccount, name: unifabric-leader, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
