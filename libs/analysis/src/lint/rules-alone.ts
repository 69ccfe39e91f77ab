// The placement rules that cannot work, whatever else the cluster has.
import {
  admitted,
  labelOf,
  objectKey,
  ROLLOUTS_HASH,
  type Labels,
  type ClusterView,
  type ControllerRecord,
  type PodSpec,
} from '@bayplan/cluster';
import { workloadRefOf } from '@bayplan/simulator';
import type { Edit } from '../edits';
import { withoutDetails, type Cause, type Finding } from '../findings';
import { faultOf, flawsOf, placementRulesOf, WorkloadFacts, type Flaw, type PlacementRule } from '../spread';
import { describeFlaw, describeRule } from '../wording';
import { findingOn } from './finding';
import { keyMeantBy, nearlySelects } from './near-misses';
import { staticFix } from './static-fix';

interface Certain {
  readonly flaw: Pick<Flaw, 'rule' | 'fault'>;
  readonly message: string;
  readonly edit: Edit | undefined;
}

const isLocal = (term: PlacementRule['term']) => !term?.namespaces?.length && !term?.namespaceSelector;

/** A spread constraint that misses its own pods never balances them. A term may be aimed at the pods of another chart. */
const missesSurely = ({ type, selector, term }: PlacementRule, { template }: ControllerRecord) =>
  type === 'spread' || !selector || (isLocal(term) && nearlySelects(selector, template?.labels ?? {}));

/** It asks for the very labels that name its own pods, with other values, as a term that was copied or left behind does. */
function looksLeftBehind({ type, selector, term }: PlacementRule, { template }: ControllerRecord): boolean {
  const keys = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  return type === 'anti-affinity' && isLocal(term) && keys.every((key) => labelOf(template?.labels, key) !== undefined);
}

const UNLESS_ELSEWHERE =
  'It selects no other pod of these manifests either. If it is meant for pods elsewhere, name a cluster, or opt out.';

function editFor({ fault, rule }: Flaw): Edit {
  return fault === 'old-revision-counted' ? { type: 'count-one-revision' } : { type: 'select-own-pods', rule };
}

/** Its controller adds these to each pod. */
const REVISION_LABELS: Partial<Record<ControllerRecord['kind'], Labels>> = {
  Deployment: { 'pod-template-hash': 'next' },
  Rollout: { [ROLLOUTS_HASH]: 'next' },
};

function flawsIn(view: ClusterView, controller: ControllerRecord, spec: PodSpec): { certain: Certain[]; open: Flaw[] } {
  const facts = new WorkloadFacts(view, workloadRefOf(controller));
  const labels = {
    ...controller.template?.labels,
    ...REVISION_LABELS[controller.kind],
  };
  const pod = { labels, spec: admitted({ labels, spec }) };
  const flaws = flawsOf(view, facts, pod);
  const misses = flaws.filter(({ fault }) => fault.startsWith('selector-'));
  const isSure = (flaw: Flaw) => !misses.includes(flaw) || missesSurely(flaw.rule, controller);
  // Replicas that have rules against others, and none against each other, are far rarer than a stale selector.
  const isUnspread = (controller.replicas ?? 0) > 1 && misses.length === placementRulesOf(pod).length;
  const isCertain = (flaw: Flaw) => isSure(flaw) || (isUnspread && looksLeftBehind(flaw.rule, controller));
  const messageOf = (flaw: Flaw) => (isSure(flaw) ? describeFlaw(flaw) : `${describeFlaw(flaw)} ${UNLESS_ELSEWHERE}`);
  const ofKeys = placementRulesOf(pod).flatMap((rule): Certain[] => {
    const topologyKey = keyMeantBy(rule.topologyKey);
    if (!topologyKey) return [];
    const message = `The ${describeRule(rule)} names a label that Kubernetes does not give to nodes. The nearest is ${topologyKey}.`;
    return [{ flaw: { rule, fault: 'topology-key-missing' }, message, edit: { type: 'move-rule', rule, topologyKey } }];
  });
  const others = flaws.filter(isCertain).map((flaw) => ({ flaw, message: messageOf(flaw), edit: editFor(flaw) }));
  const isMinor = ({ flaw }: Certain) => Number(flaw.fault === 'old-revision-counted');
  return {
    certain: [...ofKeys, ...others].sort((a, b) => isMinor(a) - isMinor(b)),
    open: flaws.filter((flaw) => !isCertain(flaw)),
  };
}

function causeOf({ flaw: { fault }, message }: Certain): Cause[] {
  return fault === 'selector-matches-nothing' || fault === 'one-domain'
    ? []
    : [{ code: fault, certain: true, message }];
}

export function judgeRulesAlone(
  view: ClusterView,
  controller: ControllerRecord,
  checkedAt: string,
  notes: Set<string>,
): Finding[] {
  const { template, replicas } = controller;
  if (!template || replicas === 0) return [];
  const { certain, open } = flawsIn(view, controller, template.spec);
  for (const { rule } of open) {
    notes.add(
      `The ${describeRule(rule)} of ${objectKey(controller)} selects no pod of these manifests. Only a cluster can show whether it selects any.`,
    );
  }
  if (certain.length === 0) return [];
  const workload = workloadRefOf(controller);
  const isIdle = certain.some(({ flaw }) => flaw.fault !== 'old-revision-counted');
  const summary = certain.map(({ message }) => message).join(' ');
  const remaining = (spec: PodSpec) => flawsIn(view, controller, spec).certain;
  const [edits, all] = [certain.flatMap(({ edit }) => edit ?? []), { type: 'count-one-revision' } as const];
  const fixes = [edits, [...edits, all]].flatMap((candidate) =>
    staticFix(view, workload, candidate, {
      mends: ({ after }) => remaining(after.spec).length === 0,
      outcome: 'The finding clears. Only a cluster can show whether the pods then fit.',
      checkedAt,
    }),
  );
  return [
    {
      ...withoutDetails(findingOn(workload, 'ineffective-rule', isIdle ? 'warning' : 'info', summary)),
      evidence: { faults: certain.map(({ flaw }) => faultOf(flaw.rule, flaw.fault)) },
      causes: certain.flatMap(causeOf),
      fixes: fixes.slice(0, 1),
      detailed: true,
    },
  ];
}
