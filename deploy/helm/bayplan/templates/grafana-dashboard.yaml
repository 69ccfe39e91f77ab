{{- if (.Values.grafanaDashboard).enabled }}
{{- $name := printf "%s-dashboard" (include "bayplan.name" .) -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bayplan.metadataWith" (list . (merge (dict "name" $name) .Values.grafanaDashboard)) | nindent 2 }}
data:
  bayplan.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
