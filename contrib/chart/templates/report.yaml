{{- if (.Values.report).enabled }}
{{- with dict "role" "report" "Values" .Values "Release" .Release "Chart" .Chart }}
{{- $report := .Values.report }}
{{- $namespace := quote .Release.Namespace }}
{{- $labels := include "unifabric.labels" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unifabric-report
  namespace: {{ $namespace }}
  labels:
    unifabric.io/component: rbac
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: unifabric-report:pods
  {{- if eq $kind "Role" }}
  namespace: {{ $namespace }}
  {{- end }}
  labels:
    unifabric.io/component: rbac
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: unifabric-report}
subjects:
  - {kind: ServiceAccount, name: unifabric-report, namespace: {{ $namespace }}}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unifabric-report
  namespace: {{ $namespace }}
  labels:
    {{- $labels | nindent 4 }}
data:
  unifabric.yaml: |
    {{- dict "kubernetes" (dict "namespace" .Release.Namespace) "check" (dict "skip" ($report.skip | default list)) | toYaml | nindent 4 }}
{{- if not $report.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: unifabric-report
  namespace: {{ $namespace }}
  labels:
    {{- $labels | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $report.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $report.size | default "1Gi" | quote }}}
{{- end }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: unifabric-report
  namespace: {{ $namespace }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  schedule: {{ $report.schedule | default "0 6 * * *" | quote }}
  {{- with $report.timeZone }}
  timeZone: {{ quote . }}
  {{- end }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 1800
      template:
        metadata:
          labels:
            {{- $labels | nindent 12 }}
        spec:
          {{- range $key, $value := pick .Values "nodeSelector" "imagePullSecrets" }}
          {{- if $value }}
          {{- dict $key $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          {{- with $report.tolerations }}
          tolerations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          restartPolicy: Never
          enableServiceLinks: false
          serviceAccountName: unifabric-report
          securityContext:
            runAsUser: 65532
            runAsGroup: 65532
            runAsNonRoot: true
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: report
              {{- include "unifabric.container" . | nindent 14 }}
              command:
                - unifabric
                - report
                - --config=/etc/unifabric/unifabric.yaml
                - --dir=/reports
                - --keep={{ $report.keep | default 30 | int }}
              resources:
                {{- $report.resources | default dict | toYaml | nindent 16 }}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: config, mountPath: /etc/unifabric, readOnly: true}
                - {name: reports, mountPath: /reports}
          volumes:
            - name: config
              configMap: {name: unifabric-report}
            - name: reports
              persistentVolumeClaim:
                claimName: {{ $report.existingClaim | default "unifabric-report" | quote }}
{{- end }}
{{- end }}
