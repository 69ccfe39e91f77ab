{{- if (.Values.prometheusRule).enabled }}
{{- if not (or .Values.prometheusRule.selector (.Values.serviceMonitor).enabled) }}
{{- fail "Nothing would scrape Bayplan, so BayplanIsDown would fire. Set serviceMonitor.enabled, or prometheusRule.selector." }}
{{- end }}
{{- $selector := .Values.prometheusRule.selector | default (printf "job=%q, namespace=%q" (include "bayplan.metricsName" .) .Release.Namespace) }}
{{- $spec := .Files.Get "files/alerts.yaml" | fromYaml }}
{{- range (first $spec.groups).rules }}
{{- $_ := set . "expr" (replace "job=\"bayplan\"" $selector .expr) }}
{{- $_ := set . "labels" (merge dict ($.Values.prometheusRule.alertLabels | default dict) .labels (dict "namespace" $.Release.Namespace)) }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "bayplan.metadataWith" (list . .Values.prometheusRule) | nindent 2 }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
