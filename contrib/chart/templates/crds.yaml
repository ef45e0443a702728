{{- /* Not in the folder crds/, whose files Helm never upgrades. */}}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "fabricnodes.unifabric.io" }}
{{- if and $found (not (has "unifabric" ($found.spec.names.categories | default list))) }}
  {{- fail "this cluster has the Go Unifabric's CRD fabricnodes.unifabric.io, which has the same name as ours and another schema. Nothing was changed. Remove that Unifabric and its CRD first: see docs/upgrade.md" }}
{{- end }}

{{- $others := include "unifabric.unmanagedCrds" . | splitList " " }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
  {{- $crd := $.Files.Get $path | fromYaml }}
  {{- if not (has $crd.metadata.name $others) }}
---
{{ dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) | merge $crd | toYaml }}
  {{- end }}
{{- end }}
