{{- define "bayplan.name" -}}
{{- ternary .Release.Name (printf "%s-bayplan" .Release.Name) (contains "bayplan" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "bayplan.selector" -}}
app.kubernetes.io/name: bayplan
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "bayplan.labels" -}}
{{ include "bayplan.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "bayplan.metadata" -}}
name: {{ include "bayplan.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "bayplan.labels" . | nindent 2 }}
{{- end -}}
