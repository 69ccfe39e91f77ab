{{- if not (or (dig "access" "tokens" nil .Values.config) (dig "access" "proxy" nil .Values.config)) }}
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
