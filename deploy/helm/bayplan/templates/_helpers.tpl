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

{{/* The metadata of an optional object. Takes the root and the object's values. */}}
{{- define "bayplan.metadataWith" -}}
{{- $root := first . -}}
{{- $own := last . -}}
name: {{ $own.name | default (include "bayplan.name" $root) }}
namespace: {{ $own.namespace | default $root.Release.Namespace | quote }}
labels: {{ merge (include "bayplan.labels" $root | fromYaml) ($own.labels | default dict) | toJson }}
{{- with $own.annotations }}
annotations: {{ toJson . }}
{{- end }}
{{- end -}}

{{/* The Service that is scraped, and so the job. */}}
{{- define "bayplan.metricsName" -}}
{{ include "bayplan.name" . | trunc 55 | trimSuffix "-" }}-metrics
{{- end -}}

{{/* The scheme, host and path of publicUrl, as JSON. Takes the root, and the key of the values that expose Bayplan. */}}
{{- define "bayplan.publicAddress" -}}
{{- $values := (first .).Values -}}
{{- $key := last . -}}
{{- $text := ($values.config).publicUrl | default "" -}}
{{- if or (not (regexMatch "^(?i)https?://[a-z0-9.-]+(:[0-9]+)?(/[\\w.~/-]*)?$" $text)) (regexMatch "://[0-9.]+([:/]|$)" $text) }}
{{- fail (printf "%s takes its host and path from config.publicUrl. Write that out, with a host name, such as https://ops.example/bayplan." $key) }}
{{- end }}
{{- range (((($values.config).access).proxy).addresses) }}
{{- if not (or (regexMatch "^(127(\\.\\d+){3}(/([89]|[1-3]\\d))?|::1(/128)?)$" .) (get $values $key).signsIn) }}
{{- fail (printf "config.access.proxy believes the headers of %s, so anybody could pass for any user through the %s. If that signs people in and overwrites those headers, set %s.signsIn." . $key $key) }}
{{- end }}
{{- end }}
{{- $url := urlParse $text -}}
{{- dict "scheme" $url.scheme "host" (lower $url.hostname) "path" (regexReplaceAll "/+$" $url.path "" | default "/") | toJson -}}
{{- end -}}
