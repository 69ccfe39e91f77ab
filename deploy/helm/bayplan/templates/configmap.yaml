{{- $access := (.Values.config).access | default dict }}
{{- if not (or $access.tokens $access.oidc $access.proxy) }}
{{- fail "Bayplan does not listen beyond loopback without sign-in. Set config.access.tokens (see `bayplan token`), config.access.oidc or config.access.proxy." }}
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
