{{- $keys := include "unifabric.groupKeys" . | splitList "," | join "', '" }}
{{- .Files.Get "files/policies.yaml"
  | replace "serviceaccount:unifabric:" (printf "serviceaccount:%s:" .Release.Namespace)
  | replace "namespace('unifabric')" (printf "namespace('%s')" .Release.Namespace)
  | replace "['dce.unifabric.io/scaleout-group']" (printf "['%s']" $keys) }}
