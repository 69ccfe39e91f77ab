{{- if not (or ((.Values.config).access).tokens ((.Values.config).access).proxy) }}
{{- fail "Bayplan does not listen beyond loopback without sign-in. Set config.access.tokens (see `bayplan token`) or config.access.proxy." }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bayplan.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
  {{- with .Values.schedulerConfig }}
  scheduler.yaml: |
    {{- toYaml . | nindent 4 }}
  {{- end }}
