{{- if (.Values.ingress).enabled }}
{{- $address := include "bayplan.publicAddress" (list . "ingress") | fromJson }}
{{- if and .Values.ingress.tlsSecret (ne $address.scheme "https") }}
{{- fail "With ingress.tlsSecret, config.publicUrl must begin with https." }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "bayplan.metadataWith" (list . .Values.ingress) | nindent 2 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { secretName: {{ . | quote }}, hosts: [{{ $address.host | quote }}] }
  {{- end }}
  rules:
    - host: {{ $address.host | quote }}
      http:
        paths:
          # Bayplan strips the sub-path itself, so nothing is rewritten.
          - path: {{ $address.path | quote }}
            pathType: Prefix
            backend:
              service: { name: {{ include "bayplan.name" . }}, port: { name: http } }
{{- end }}
