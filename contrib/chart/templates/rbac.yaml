{{- $namespace := printf "namespace: %q\n" .Release.Namespace }}
{{- range .Files.Get "files/rbac.yaml" | splitList "\n---\n" }}
  {{- if not (has (fromYaml .).kind (list nil "Namespace")) }}
---
{{ print . "\n" | replace "namespace: unifabric\n" $namespace }}
  {{- end }}
{{- end }}
