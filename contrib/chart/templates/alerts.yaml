{{- if .Values.prometheusRule.enabled }}
{{- $groups := (.Files.Get "files/alerts.yaml" | fromYaml).groups }}
{{- $unknown := .Values.prometheusRule.disabled }}
{{- range $group := $groups }}
  {{- $kept := list }}
  {{- range $group.rules }}
    {{- if not (has .alert $.Values.prometheusRule.disabled) }}
      {{- $kept = append $kept . }}
    {{- end }}
    {{- $unknown = without $unknown .alert }}
  {{- end }}
  {{- $_ := set $group "rules" $kept }}
{{- end }}
{{- with $unknown }}
  {{- fail (printf "prometheusRule.disabled: no alert is named %s" (first .)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: unifabric
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "unifabric.labels" (dict "role" "metrics") | fromYaml
      | merge dict (.Values.prometheusRule.labels | default dict) | toYaml | nindent 4 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
