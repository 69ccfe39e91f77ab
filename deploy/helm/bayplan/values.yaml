image:
  # Build it from the Dockerfile, and push it to a registry of your own.
  repository: bayplan
  # The default is the chart's appVersion.
  tag: ''
  pullSecrets: []

# The name in the dashboard, in routes and in alerts. The default is "in-cluster".
clusterName: ''

# Bayplan's configuration file. It must have access.tokens, access.oidc or access.proxy.
# Keep secrets out of it: write "${SLACK_WEBHOOK_URL}", and give the variable through envFrom.
config: {}

# A KubeSchedulerConfiguration, where the cluster's scheduler does not run on its defaults.
schedulerConfig: {}

# Optional: Prometheus, Thanos, Mimir or VictoriaMetrics, for advice from the first minute.
# Its labels and headers go in config.prometheus.
prometheus:
  # With any path prefix, and without a password.
  url: ''
  # A Secret with the key "token", or the keys "username" and "password".
  credentialsSecret: ''
  # A ConfigMap with a private certificate authority under the key "ca.crt".
  caConfigMap: ''

env: []
envFrom: []

# For a kubeconfig with other clusters (BAYPLAN_KUBECONFIG and BAYPLAN_CONTEXT in env), or a private certificate authority.
extraVolumes: []
extraVolumeMounts: []

# For a sign-in proxy as a sidecar. Point service.targetPort at it, and trust 127.0.0.1 in config.access.proxy.
extraContainers: []

database:
  # A Secret with a PostgreSQL URL under the key "url". Without one, the embedded database is kept on a volume.
  urlSecret: ''
  # Give it twice config.retention.maxSize, which is 5Gi at first.
  volume:
    size: 10Gi
    storageClassName: ''

# More than one needs database.urlSecret. The others stand by, and are unready until they take over.
replicas: 1

resources:
  requests: { cpu: 250m, memory: 1Gi }
  limits: { memory: 2Gi }

service:
  port: 7420
  targetPort: http

podAnnotations: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []

# This and httpRoute take their host and path from config.publicUrl.
ingress:
  enabled: false
  className: ''
  annotations: {}
  # A Secret with the host's certificate. Leave it out where TLS ends before the controller.
  tlsSecret: ''
  # It signs people in, and overwrites the headers of config.access.proxy. Needed where that trusts more than loopback.
  signsIn: false

# For the Gateway API.
httpRoute:
  enabled: false
  # Such as [{ name: public, namespace: gateways, sectionName: https }].
  parentRefs: []
  annotations: {}
  # As for the Ingress.
  signsIn: false

networkPolicy:
  enabled: false
  # Who may connect to the Service, such as the Ingress controller, as a NetworkPolicy's peers. A port-forward always can.
  from: []
  # Who may scrape Bayplan's own port.
  metricsFrom: []
  # By default Bayplan may connect anywhere. With rules here, it may reach only DNS and what they allow. They must cover
  # the API server, and any database, receivers, Prometheus and OIDC provider.
  egress: []

# This and prometheusRule need the Prometheus Operator. Its Prometheus may pick them by their labels.
serviceMonitor:
  enabled: false
  # A Secret with a viewer's token under the key "token". The token's hash goes in config.access.tokens.
  tokenSecret: ''
  interval: 30s
  labels: {}

# The alerts of files/alerts.yaml.
prometheusRule:
  enabled: false
  labels: {}
  # Added to each alert, for routing.
  alertLabels: {}
  # Where something other than serviceMonitor scrapes Bayplan: its label matchers, such as job="bayplan".
  selector: ''

# files/dashboard.json, in a ConfigMap for Grafana's sidecar.
grafanaDashboard:
  enabled: false
  # The default is the release's.
  namespace: ''
  labels: { grafana_dashboard: '1' }
  annotations: {}
