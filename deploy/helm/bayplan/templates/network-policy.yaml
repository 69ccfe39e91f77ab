{{- if (.Values.networkPolicy).enabled }}
{{- $policy := .Values.networkPolicy }}
{{- if and (or (.Values.ingress).enabled (.Values.httpRoute).enabled) (not $policy.from) }}
{{- fail "The NetworkPolicy would shut out the Ingress controller or the Gateway. Name its pods in networkPolicy.from." }}
{{- end }}
{{- if and (.Values.serviceMonitor).enabled (not $policy.metricsFrom) }}
{{- fail "The NetworkPolicy would shut out Prometheus. Name its pods in networkPolicy.metricsFrom." }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bayplan.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bayplan.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  {{- if or $policy.from $policy.metricsFrom }}
  ingress:
    {{- with $policy.from }}
    - { from: {{ toJson . }}, ports: [{ port: {{ $.Values.service.targetPort }} }] }
    {{- end }}
    {{- with $policy.metricsFrom }}
    - { from: {{ toJson . }}, ports: [{ port: http }] }
    {{- end }}
  {{- end }}
  {{- with $policy.egress }}
  egress:
    # To any address, since the resolver may be on the node. OpenShift's listens on 5353.
    - ports:
        {{- range list 53 5353 }}
        - { port: {{ . }}, protocol: UDP }
        - { port: {{ . }}, protocol: TCP }
        {{- end }}
    {{- range . }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}
