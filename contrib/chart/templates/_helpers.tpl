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

{{/* The outputs, with a file in place of each reference to a Secret. */}}
{{- define "unifabric.outputs" }}
  {{- $outputs := deepCopy .Values.outputs }}
  {{- range $output, $keys := $outputs }}
    {{- range $key, $_ := pick $keys "tokenSecret" "caSecret" "configSecret" }}
      {{- $file := trimSuffix "Secret" $key }}
      {{- $_ := set (unset $keys $key) (print $file "File") (printf "/etc/unifabric-outputs/%s-%s" $output $file) }}
    {{- end }}
  {{- end }}
  {{- $_ := set $outputs.syslog "socket" "/host/syslog" }}
  {{- toYaml $outputs }}
{{- end }}

{{/* The sources of the volume that has those files. */}}
{{- define "unifabric.outputSecrets" }}
  {{- range $output, $keys := .Values.outputs }}
    {{- range $key, $secret := pick $keys "tokenSecret" "caSecret" "configSecret" }}
- secret:
    name: {{ quote $secret.name }}
    # A missing one must stop only its output, and not the pod that labels Nodes.
    optional: true
    items:
      - {key: {{ quote $secret.key }}, path: {{ $output }}-{{ trimSuffix "Secret" $key }}}
    {{- end }}
  {{- end }}
{{- end }}

{{/* The unifabric.yaml of .role, which is "hook" or "leader". */}}
{{- define "unifabric.config" }}
  {{- $neighbor := deepCopy .Values.features.rdmaNeighbor }}
  {{- $_ := set $neighbor.lldpd "socket" (print "/run/lldpd/" (include "unifabric.hostSocket" . | base)) }}
  {{- $metrics := pick .Values.metrics "detail" "interval" "cableInterval" }}
  {{- $_ := set $metrics "port" (get .Values .role).metricsPort }}
  {{- $config := dict
    "kubernetes" (dict "namespace" .Release.Namespace)
    "leader" (dict "eligible" (eq .role "leader") "dryRun" .Values.leader.dryRun)
    "metrics" $metrics
    "latencyProbe" (omit .Values.latencyProbe "deviceResource")
    "health" .Values.health
    "rdmaNeighbor" $neighbor }}
  {{- /* Every hook applies the rules' counts and windows to its own NICs. */}}
  {{- with .Values.alarms }}
    {{- $_ := set $config "alarms" . }}
  {{- end }}
  {{- if eq .role "leader" }}
    {{- $_ := set $metrics "secretName" .Values.metrics.secretName }}
    {{- /* An older plugin reads this too, and would refuse a key that it does not know. */}}
    {{- if (.Values.maintenance).enabled }}
      {{- $_ := set $config "maintenance" (omit .Values.maintenance "enabled") }}
    {{- end }}
    {{- $_ := set $config "outputs" (include "unifabric.outputs" . | fromYaml) }}
  {{- else if not .Values.metrics.modules }}
    {{- /* The switches' modules need no right, so a hook that may follow them keeps the interval. */}}
    {{- $_ := set $metrics "cableInterval" 0 }}
  {{- end }}
  {{- toYaml $config }}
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
