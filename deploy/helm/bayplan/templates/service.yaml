apiVersion: v1
kind: Service
metadata:
  {{- include "bayplan.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "bayplan.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: {{ .Values.service.targetPort }}
