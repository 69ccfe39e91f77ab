import { HOSTNAME_LABEL, KARPENTER_POOL_LABEL, ZONE_LABEL, type Fields } from '@bayplan/cluster';
import { KARPENTER_POOL, POOL_LABEL, VIRTUAL_TAINT, type Pool } from './nodes';

export interface App {
  readonly kind: 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'CronJob';
  readonly namespace: string;
  readonly name: string;
  readonly cpu: string;
  /** Its request and its limit. */
  readonly memory: string;
  /** The usual share of each request that it uses. */
  readonly uses: { readonly cpu: number; readonly memory: number; readonly cpuToStart?: number };
  /** The rest of its pod spec. */
  readonly placement: Fields;
}

const own = (name: string) => ({ matchLabels: { app: name } });

const inPool = (pool: Pool) => ({ nodeSelector: { [POOL_LABEL]: pool }, tolerations: [{ key: 'pool', value: pool }] });

export const PRIORITIES = {
  'system-node-critical': 2_000_001_000,
  'system-cluster-critical': 2_000_000_000,
  high: 1000,
  batch: 0,
};

const onKarpenter = (priorityClassName: keyof typeof PRIORITIES) => ({
  nodeSelector: { [KARPENTER_POOL_LABEL]: KARPENTER_POOL },
  tolerations: [{ key: 'pool', value: KARPENTER_POOL }],
  priorityClassName,
});

const evenly = (name: string) => ({
  topologySpreadConstraints: [ZONE_LABEL, HOSTNAME_LABEL].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: topologyKey === ZONE_LABEL ? 'DoNotSchedule' : 'ScheduleAnyway',
    labelSelector: own(name),
    nodeTaintsPolicy: 'Honor',
    matchLabelKeys: ['pod-template-hash'],
  })),
});

const apartTerm = (name: string) => ({ topologyKey: HOSTNAME_LABEL, labelSelector: own(name) });

const preferablyApart = (name: string) => ({
  affinity: {
    podAntiAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: apartTerm(name) }],
    },
  },
});

const strictlyApart = (name: string) => ({
  affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apartTerm(name)] } },
});

function app(path: string, cpu: string, memory: string, more: Partial<App> = {}): App {
  const [namespace = '', name = ''] = path.split('/');
  return {
    kind: 'Deployment',
    namespace,
    name,
    cpu,
    memory,
    uses: { cpu: 0.6, memory: 0.7 },
    placement: evenly(name),
    ...more,
  };
}

const everywhere = {
  kind: 'DaemonSet',
  placement: { tolerations: [{ key: 'pool', operator: 'Exists' }], priorityClassName: 'system-node-critical' },
} as const;

export const APPS = {
  nodeAgent: app('kube-system/node-agent', '100m', '128Mi', everywhere),
  logShipper: app('monitoring/log-shipper', '100m', '256Mi', everywhere),
  dns: app('kube-system/coredns', '100m', '170Mi'),
  storefront: app('shop/storefront', '500m', '1Gi', { uses: { cpu: 0.3, memory: 0.7 } }),
  catalog: app('shop/catalog', '500m', '1536Mi', { uses: { cpu: 0.15, memory: 0.7, cpuToStart: 0.6 } }),
  cart: app('shop/cart', '250m', '512Mi'),
  orders: app('shop/orders', '500m', '1Gi'),
  recommendations: app('shop/recommendations', '2', '6Gi', { uses: { cpu: 0.07, memory: 0.15 } }),
  postgres: app('data/postgres', '1500m', '12Gi', { kind: 'StatefulSet' }),
  kafka: app('data/kafka', '1', '6Gi', { kind: 'StatefulSet' }),
  indexer: app('data/search-indexer', '6', '8Gi', { placement: {} }),
  transcoder: app('media/transcoder', '1500m', '2Gi', {
    uses: { cpu: 0.8, memory: 0.95 },
    placement: { ...inPool('spot'), ...evenly('transcoder') },
  }),
  mailer: app('shop/mailer', '250m', '256Mi'),
  thumbnailer: app('media/thumbnailer', '500m', '512Mi', {
    placement: { tolerations: [{ key: VIRTUAL_TAINT, operator: 'Exists' }] },
  }),
  checkout: app('payments/checkout', '750m', '2Gi', {
    placement: { ...inPool('payments'), ...preferablyApart('checkout') },
  }),
  settlement: app('payments/settlement', '3500m', '4Gi', { kind: 'CronJob', placement: inPool('payments') }),
  gateway: app('edge/gateway', '1', '1Gi', { placement: { ...inPool('edge'), ...strictlyApart('gateway') } }),
  login: app('edge/login', '500m', '512Mi', { placement: { ...inPool('edge'), ...preferablyApart('login') } }),
  report: app('data/sales-report', '500m', '1Gi', { kind: 'CronJob', placement: {} }),
  ranker: app('ml/ranker', '1', '2Gi', { placement: onKarpenter('high') }),
  fraudScan: app('ml/fraud-scan', '1800m', '2Gi', { kind: 'CronJob', placement: onKarpenter('high') }),
  embeddings: app('ml/embeddings', '1200m', '2Gi', { kind: 'CronJob', placement: onKarpenter('batch') }),
  training: app('ml/training', '3', '8Gi', { kind: 'CronJob', placement: onKarpenter('high') }),
};

export function templateOf({ kind, name, cpu, memory, placement }: App, version: number): Fields {
  const resources = { requests: { cpu, memory }, limits: { memory } };
  return {
    metadata: { labels: { app: name } },
    spec: {
      containers: [{ name, image: `registry.example/${name}:1.${version}.0`, resources }],
      restartPolicy: kind === 'CronJob' ? 'Never' : 'Always',
      ...placement,
    },
  };
}
