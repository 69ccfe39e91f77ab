{{- if (.Values.httpRoute).enabled }}
{{- $address := include "bayplan.publicAddress" (list . "httpRoute") | fromJson }}
{{- if not .Values.httpRoute.parentRefs }}
{{- fail "Name the Gateway in httpRoute.parentRefs." }}
{{- end -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "bayplan.metadataWith" (list . .Values.httpRoute) | nindent 2 }}
spec:
  parentRefs: {{ toJson .Values.httpRoute.parentRefs }}
  hostnames: [{{ $address.host | quote }}]
  rules:
    - matches:
        - path: { type: PathPrefix, value: {{ $address.path | quote }} }
      backendRefs:
        - { name: {{ include "bayplan.name" . }}, port: {{ .Values.service.port }} }
      # A plan can take minutes, and some gateways end a request after 15 s.
      timeouts: { request: 0s }
{{- end }}
