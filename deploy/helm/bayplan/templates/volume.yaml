{{- if not .Values.database.urlSecret -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "bayplan.metadata" . | nindent 2 }}
  annotations:
    # The history outlives an uninstall.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.database.volume.storageClassName }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.database.volume.size }}
{{- end }}
