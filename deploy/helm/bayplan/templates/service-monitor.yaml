{{- if (.Values.serviceMonitor).enabled }}
{{- if not (and .Values.serviceMonitor.tokenSecret ((.Values.config).access).tokens) }}
{{- fail "/metrics needs a viewer's token. Put one from `bayplan token prometheus` in the Secret that serviceMonitor.tokenSecret names, and its hash in config.access.tokens." }}
{{- end }}
{{- $component := dict "app.kubernetes.io/component" "metrics" -}}
# The other Service may lead to a sign-in proxy, and leaves out a standby.
apiVersion: v1
kind: Service
metadata:
  {{- include "bayplan.metadataWith" (list . (dict "name" (include "bayplan.metricsName" .) "labels" $component)) | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "bayplan.selector" . | nindent 4 }}
  ports:
    - { name: metrics, port: 7420, targetPort: http }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "bayplan.metadataWith" (list . .Values.serviceMonitor) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "bayplan.selector" . | nindent 6 }}
      {{- toYaml $component | nindent 6 }}
  endpoints:
    - port: metrics
      path: /metrics
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ . | quote }}
      {{- end }}
      # A workload's namespace would otherwise be renamed, to make way for Bayplan's own.
      honorLabels: true
      authorization:
        credentials: { name: {{ .Values.serviceMonitor.tokenSecret | quote }}, key: token }
{{- end }}
