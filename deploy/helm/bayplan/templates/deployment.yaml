{{- if and (gt (int .Values.replicas) 1) (not .Values.database.urlSecret) }}
{{- fail "The embedded database serves one process. Set database.urlSecret to run more replicas." }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bayplan.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # A new pod stands by, unready, for as long as an old one collects. A rolling update would wait for ever.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "bayplan.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "bayplan.labels" . | nindent 8 }}
      annotations:
        # Only what a running pod cannot reload, which includes a variable that its environment may not have yet.
        {{- $config := .Values.config | default dict }}
        {{- $clusters := dict }}
        {{- range $cluster := $config.clusters }}
        {{- with pick $cluster "scheduler" "prometheus" }}{{ $_ := set $clusters (toString $cluster.name) . }}{{ end }}
        {{- end }}
        {{- $variables := regexFindAll "\\$\\{\\w+\\}" (toJson $config) -1 | uniq | sortAlpha }}
        {{- $fixed := pick $config "publicUrl" "retention" "usage" "prometheus" }}
        checksum/config: {{ list $fixed $clusters $variables .Values.schedulerConfig | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "bayplan.name" . }}
      # A Service's variables could pass for Bayplan's settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels:
              {{- include "bayplan.selector" . | nindent 14 }}
      # Zones are a preference of this kind because, unlike a spread constraint, it is harmless on nodes without one.
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector:
                  matchLabels:
                    {{- include "bayplan.selector" . | nindent 20 }}
      {{- end }}
      containers:
        - name: bayplan
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          args:
            - serve
            - --config=/etc/bayplan/config.yaml
            {{- with .Values.clusterName }}
            - {{ printf "--cluster-name=%s" (toString .) | quote }}
            {{- end }}
            {{- if .Values.schedulerConfig }}
            - --scheduler-config=/etc/bayplan/scheduler.yaml
            {{- end }}
          env:
            {{- if .Values.database.urlSecret }}
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: {{ .Values.database.urlSecret | quote }}, key: url }
            {{- else }}
            - { name: BAYPLAN_DATA_DIR, value: /data/bayplan }
            {{- end }}
            {{- with (.Values.prometheus).url }}
            - { name: BAYPLAN_PROMETHEUS_URL, value: {{ . | quote }} }
            {{- end }}
            {{- with $secret := (.Values.prometheus).credentialsSecret }}
            {{- range $key, $variable := dict "token" "BEARER_TOKEN" "username" "USERNAME" "password" "PASSWORD" }}
            - name: BAYPLAN_PROMETHEUS_{{ $variable }}
              valueFrom:
                secretKeyRef: { name: {{ $secret | quote }}, key: {{ $key }}, optional: true }
            {{- end }}
            {{- end }}
            {{- if (.Values.prometheus).caConfigMap }}
            - { name: BAYPLAN_PROMETHEUS_CA_FILE, value: /etc/prometheus-ca/ca.crt }
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.envFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          ports:
            - { name: http, containerPort: 7420 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/bayplan, readOnly: true }
            {{- if not .Values.database.urlSecret }}
            - { name: data, mountPath: /data }
            {{- end }}
            {{- if (.Values.prometheus).caConfigMap }}
            - { name: prometheus-ca, mountPath: /etc/prometheus-ca, readOnly: true }
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
        {{- range .Values.extraContainers }}
        - {{ toJson . }}
        {{- end }}
      volumes:
        - name: config
          configMap: { name: {{ include "bayplan.name" . }} }
        {{- if not .Values.database.urlSecret }}
        - name: data
          persistentVolumeClaim: { claimName: {{ include "bayplan.name" . }} }
        {{- end }}
        {{- with (.Values.prometheus).caConfigMap }}
        - name: prometheus-ca
          configMap: { name: {{ . | quote }} }
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
