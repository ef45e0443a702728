{{- if .Values.serviceMonitor.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: unifabric-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "unifabric.labels" (dict "role" "metrics") | nindent 4 }}
spec:
  clusterIP: None
  # A hook that cannot publish has the most to tell.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: unifabric
  ports:
    - {name: metrics, port: {{ .Values.hook.metricsPort }}, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: unifabric
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "unifabric.labels" (dict "role" "metrics") | fromYaml
      | merge dict (.Values.serviceMonitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "unifabric.labels" (dict "role" "metrics") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # No metric has a label that the Operator adds, such as pod or namespace, so none is renamed.
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
