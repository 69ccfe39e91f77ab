// Records are stored in the history as they are: fields may be added, but never renamed or given a new meaning.
// They are immutable plain JSON, and their times are milliseconds since the epoch.

/** Read with `labelOf`: "constructor" is a valid key. */
export type Labels = Readonly<Record<string, string>>;

/** `cpu` is in millicores and all else in its own unit. A container's bytes may have a fraction, as `1.1Gi` does. */
export type ResourceList = Readonly<Record<string, number>>;

export interface Resources {
  readonly cpuMillis: number;
  readonly memoryBytes: number;
}

export interface OwnerRef {
  readonly kind: string;
  readonly name: string;
  readonly apiVersion?: string;
}

export interface Metadata {
  readonly uid: string;
  /** Empty where the kind has no namespaces. */
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  /** Only those of `ANNOTATIONS`. */
  readonly annotations?: Labels;
  readonly createdAt?: number;
  /** Set while it is terminating: the end of its grace period. */
  readonly deletionAt?: number;
  /** Its controller. */
  readonly owner?: OwnerRef;
}

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

export interface LabelSelector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly Requirement[];
}

export interface NodeSelectorTerm {
  readonly matchExpressions?: readonly Requirement[];
  readonly matchFields?: readonly Requirement[];
}

export interface NodeSelector {
  readonly nodeSelectorTerms: readonly NodeSelectorTerm[];
}

export type IntOrPercent = number | string;

/** The only annotations that are kept. Any other may hold a secret. */
export const ANNOTATIONS = {
  ignore: 'bayplan.io/ignore',
  revision: 'deployment.kubernetes.io/revision',
  deletionCost: 'controller.kubernetes.io/pod-deletion-cost',
  safeToEvict: 'cluster-autoscaler.kubernetes.io/safe-to-evict',
  scaleDownDisabled: 'cluster-autoscaler.kubernetes.io/scale-down-disabled',
  doNotDisrupt: 'karpenter.sh/do-not-disrupt',
  helmRelease: 'meta.helm.sh/release-name',
  argoTrackingId: 'argocd.argoproj.io/tracking-id',
  bindCompleted: 'pv.kubernetes.io/bind-completed',
  selectedNode: 'volume.kubernetes.io/selected-node',
} as const;
