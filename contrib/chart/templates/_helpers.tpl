{{/* Our CRDs that are in the cluster but not this release's, such as those of kubectl apply. */}}
{{- define "unifabric.unmanagedCrds" }}
  {{- $names := list }}
  {{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
    {{- $name := ($.Files.Get $path | fromYaml).metadata.name }}
    {{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
      {{- if not (and
        (eq (dig "labels" "app.kubernetes.io/managed-by" "" .metadata) "Helm")
        (eq (dig "annotations" "meta.helm.sh/release-name" "" .metadata) $.Release.Name)
        (eq (dig "annotations" "meta.helm.sh/release-namespace" "" .metadata) $.Release.Namespace)) }}
        {{- $names = append $names $name }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- join " " $names }}
{{- end }}

{{/* The group's label key, and the former ones, which the leader must be allowed to remove. */}}
{{- define "unifabric.groupKeys" }}
  {{- $stored := lookup "v1" "ConfigMap" .Release.Namespace "unifabric-leader" }}
  {{- $former := dig "metadata" "annotations" "unifabric.io/group-keys" "dce.unifabric.io/scaleout-group" $stored }}
  {{- append (splitList "," $former) .Values.features.rdmaNeighbor.nodeTopoZoneLabelKey | uniq | join "," }}
{{- end }}

{{- define "unifabric.image" }}
  {{- printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) }}
{{- end }}

{{- define "unifabric.hostSocket" }}
  {{- .Values.features.rdmaNeighbor.lldpd.socket | default "/run/lldpd.socket" }}
{{- end }}

{{/* The unifabric.yaml of .role, which is "hook" or "leader". */}}
{{- define "unifabric.config" }}
  {{- $neighbor := deepCopy .Values.features.rdmaNeighbor }}
  {{- $_ := set $neighbor.lldpd "socket" (print "/run/lldpd/" (include "unifabric.hostSocket" . | base)) }}
  {{- dict
    "kubernetes" (dict "namespace" .Release.Namespace)
    "leader" (dict "eligible" (eq .role "leader") "dryRun" .Values.leader.dryRun)
    "metrics" (dict "port" (get .Values .role).metricsPort)
    "health" .Values.health
    "rdmaNeighbor" $neighbor | toYaml }}
{{- end }}

{{- define "unifabric.labels" -}}
app.kubernetes.io/name: unifabric
app.kubernetes.io/component: {{ .role }}
{{- end }}

{{- define "unifabric.container" -}}
image: {{ include "unifabric.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
