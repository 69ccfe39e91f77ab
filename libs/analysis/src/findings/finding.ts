import { objectKey, type WorkloadRef } from '@bayplan/cluster';
import { compareText } from '@bayplan/common';
import type { RuleFault } from '../spread';
import type { Money } from '../money';

/** Worst first. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const isAtLeast = (severity: Severity, floor: Severity): boolean =>
  SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);

/** What a rule is asked about. A pod is a subject only where it has no workload. */
export type Subject =
  | { readonly type: 'workload'; readonly workload: WorkloadRef }
  | { readonly type: 'node'; readonly name: string }
  | { readonly type: 'pod'; readonly namespace: string; readonly name: string };

/** Too many replicas in one failure domain. */
export interface Crowding {
  /** `kubernetes.io/hostname` stands for nodes, which go by name, and `topology.kubernetes.io/zone` for `zoneOf`. */
  readonly topologyKey: string;
  /** The one with the most replicas. */
  readonly domain: string;
  /** Replicas in each domain that has any. */
  readonly counts: Readonly<Record<string, number>>;
  /** The most that a domain should hold. */
  readonly mostPerDomain: number;
  readonly eligibleDomains: number;
}

/** The facts behind a finding, for causes, fixes and the map. Each rule gives those that apply. */
export interface Evidence {
  readonly crowding?: Crowding;
  readonly faults?: readonly RuleFault[];
  /** Those that are crowded, refused, spilled or lost: names in the subject's namespace, sorted, at most `MAX_NAMES`. */
  readonly pods?: readonly string[];
  /** Those that are crowded, virtual, spot or failed: sorted, at most `MAX_NAMES`. */
  readonly nodes?: readonly string[];
  readonly replicas?: number;
  readonly desiredReplicas?: number;
  /** PodDisruptionBudgets in the subject's namespace. */
  readonly budgets?: readonly string[];
  /** Those of `nodes` and `pods`, where each is in one. It is added for the rule. */
  readonly pools?: readonly string[];
}

export const MAX_NAMES = 50;

export const namesOf = (names: Iterable<string>): string[] => [...new Set(names)].sort().slice(0, MAX_NAMES);

/** What a rule's findings are about. Code that treats some findings apart asks for a trait, never for a rule's name. */
export type Trait =
  /** A failure has already taken replicas. */
  | 'loss'
  /** Pods fit nowhere. */
  | 'pending'
  /** Pods have a node and do not serve, or cannot be created. */
  | 'failing'
  /** One domain holds more replicas than it has to. */
  | 'crowding'
  /** It is about several workloads that a rule ties together, and its subject speaks for them. */
  | 'siblings'
  /** One failure would interrupt the workload, whatever the finding's severity. */
  | 'exposure'
  /** The provider can take back the nodes of all its replicas. */
  | 'spot'
  /** It misses an objective of the configuration. */
  | 'objective'
  /** A rollout does not finish, or would not. */
  | 'rollout';

/** A rule that holds for a subject. It is cheap to have: causes and fixes are worked out on demand. */
export interface JudgedFinding {
  /** The same for as long as this rule holds for this subject. */
  readonly id: string;
  readonly rule: string;
  readonly traits: readonly Trait[];
  readonly severity: Severity;
  /** Null for a node. */
  readonly namespace: string | null;
  /** Exactly one of `workload`, `node` and `pod` is set. */
  readonly workload: WorkloadRef | null;
  readonly node: string | null;
  /** "namespace/name" */
  readonly pod: string | null;
  /** What is at risk, in a sentence or two. */
  readonly summary: string;
  readonly evidence: Evidence;
}

export type CauseCode =
  | 'nodes-joined-later'
  | 'other-nodes-full'
  | 'other-nodes-unavailable'
  | 'volume-pinned'
  | 'outscored'
  | 'too-few-nodes'
  | 'no-node-comes'
  | 'no-spread-rule'
  | 'selector-misses-own-pods'
  | 'topology-key-missing'
  | 'old-revision-counted'
  | 'scale-down'
  | 'evicted'
  | 'unusable-domain'
  | 'nodes-not-selected'
  | 'excluded-by-rule'
  | 'host-port-taken'
  | 'volume-unavailable'
  | 'scheduler-bypassed'
  | 'tied-scores'
  | 'not-sampled'
  | 'node-failed'
  | 'scheduler-reason'
  | 'selector-too-wide'
  | 'pods-failing'
  | 'pods-cannot-start'
  | 'creation-refused'
  | 'broken-by-change'
  | 'unknown';

/** What a cause says of one node. */
export interface CauseRow {
  readonly node: string;
  readonly reason: string;
  /** The figures, or the thing in the way. */
  readonly detail: string | null;
}

export interface Cause {
  readonly code: CauseCode;
  /** Proven by a replay or by the objects, as opposed to inferred. */
  readonly certain: boolean;
  /** Some of it comes from Prometheus, since Bayplan did not see the binding. */
  readonly reconstructed?: boolean;
  readonly message: string;
  /** The nodes that the message names or counts. There may be fewer rows than the total. */
  readonly nodes?: { readonly total: number; readonly rows: readonly CauseRow[] };
}

export interface Fix {
  readonly action: 'delete-pod' | 'patch' | 'taint-node' | 'manual';
  /** What to do, in a few words. */
  readonly title: string;
  /** A shell line that calls kubectl, and runs unattended. */
  readonly command: string | null;
  /** The same change, for a repository. */
  readonly yaml: string | null;
  /** What the simulation showed. */
  readonly outcome: string;
  /** What is given up, such as pods left Pending when a node is lost. */
  readonly costs: readonly string[];
  /** What may undo it, such as Helm or an operator. */
  readonly warnings: readonly string[];
  /** Only where there are prices. Its message is among the costs, unless no node is added or kept. */
  readonly money?: Money;
  /** The instant of the cluster that it was checked against, in RFC 3339. */
  readonly checkedAt: string;
}

export interface Finding extends JudgedFinding {
  /** The summary, and then how it came about. */
  readonly message: string;
  readonly causes: readonly Cause[];
  /** Best first. */
  readonly fixes: readonly Fix[];
  /** False where causes and fixes were not worked out, so that their being empty says nothing. */
  readonly detailed: boolean;
}

export const withoutDetails = (finding: JudgedFinding): Finding => ({
  ...finding,
  message: finding.summary,
  causes: [],
  fixes: [],
  detailed: false,
});

/** Kinds begin with a capital, so "node" and "pod" cannot be taken for one. */
export function subjectKey(subject: Subject): string {
  if (subject.type === 'node') return `:node:${subject.name}`;
  if (subject.type === 'pod') return `${subject.namespace}:pod:${subject.name}`;
  return `${subject.workload.namespace}:${subject.workload.kind}:${subject.workload.name}`;
}

/** It is one segment of a URL, and names its subject, so that a finding can be checked afresh from its id alone. */
export const findingId = (rule: string, subject: Subject, qualifier?: string): string =>
  `${rule}:${subjectKey(subject)}${qualifier === undefined ? '' : `:${qualifier.replaceAll('/', '~')}`}`;

/** An owner's name may have colons, so counting them cannot tell whether an ID ends in a qualifier. */
export function subjectOfId(id: string, hasQualifier = false): Subject | undefined {
  const [, namespace = '', kind, ...rest] = id.split(':');
  const name = (hasQualifier ? rest.slice(0, -1) : rest).join(':');
  if (!kind || !name) return undefined;
  if (kind === 'node') return { type: 'node', name };
  return kind === 'pod' ? { type: 'pod', namespace, name } : { type: 'workload', workload: { namespace, kind, name } };
}

export const subjectFields = (subject: Subject): Pick<JudgedFinding, 'namespace' | 'workload' | 'node' | 'pod'> => ({
  namespace: subject.type === 'node' ? null : (subject.type === 'pod' ? subject : subject.workload).namespace,
  workload: subject.type === 'workload' ? subject.workload : null,
  node: subject.type === 'node' ? subject.name : null,
  pod: subject.type === 'pod' ? objectKey(subject) : null,
});

export function subjectOfFinding({
  workload,
  node,
  pod,
}: Pick<JudgedFinding, 'workload' | 'node' | 'pod'>): Subject | undefined {
  if (workload) return { type: 'workload', workload };
  if (node) return { type: 'node', name: node };
  const [namespace, name] = pod?.split('/') ?? [];
  return namespace && name ? { type: 'pod', namespace, name } : undefined;
}

export const subjectNameOf = ({ workload, node, pod }: Pick<JudgedFinding, 'workload' | 'node' | 'pod'>): string =>
  workload ? objectKey(workload) : (node ?? pod ?? '');

/** A bare pod counts as a workload of the kind Pod. */
export function workloadOrPodOf(finding: JudgedFinding): WorkloadRef {
  const subject = subjectOfFinding(finding);
  if (subject?.type === 'workload') return subject.workload;
  if (subject?.type !== 'pod') throw new RangeError(`${finding.id} is about no pods`);
  return { namespace: subject.namespace, kind: 'Pod', name: subject.name };
}

/** Sorts as `worstFirst` does, so it can serve as a cursor. */
export const rankOf = ({ severity, id }: Pick<JudgedFinding, 'severity' | 'id'>): string =>
  `${SEVERITIES.indexOf(severity)}${id}`;

export const worstFirst = (a: Pick<JudgedFinding, 'severity' | 'id'>, b: typeof a): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || compareText(a.id, b.id);
