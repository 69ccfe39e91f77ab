// The sentences of a scale-down's answer.
import { objectKey, pricesIn, type ClusterView } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { agree, capitalised, counted, formatCount, formatDuration, listed } from '@bayplan/format';
import { offeringFor, type Fate, type ScaleDownVerdict } from '@bayplan/simulator';
import { AUTOSCALER_NAMES, describeFate, describeShape } from '../wording';
import { standingOf, type Standing } from './codes';
import type { Holder } from './holders';

function describeGoing({ reason, replacements }: ScaleDownVerdict, name: string): string {
  const shapes = listed([...new Set(replacements.map((each) => describeShape(offeringFor(each))))]);
  if (reason === 'Drifted')
    return shapes ? `${name} may replace it, probably with ${shapes}.` : `${name} may remove it.`;
  if (reason === 'Empty') return `${name} may remove it, since no pod has to move.`;
  return shapes
    ? `${name} may replace it with a cheaper node, such as ${shapes}.`
    : `${name} may remove it, since its pods fit on the other nodes.`;
}

function describeOutcome(verdict: ScaleDownVerdict, name: string): string {
  const { holds, source, autoscaler } = verdict;
  const blockers = counted(holds.length, 'blocker');
  const unread =
    autoscaler === 'karpenter'
      ? "It is Karpenter's, and its NodePool was not read"
      : "It may be cluster-autoscaler's, and its pool's limits were not read";
  switch (standingOf(verdict)) {
    case 'no-autoscaler':
      return 'No autoscaler is known to own it.';
    case 'leaving':
      return holds.length > 0 ? `Its drain waits on ${blockers}.` : '';
    case 'may-go':
      return describeGoing(verdict, name);
    case 'unknown':
      return `${unread}, so Bayplan cannot tell whether it may go.`;
    case 'stays':
      return source === 'unread'
        ? `${unread}. It stays, with at least ${blockers}.`
        : `${name} keeps it for now: it has ${blockers}.`;
  }
}

/** Only expiry heeds nothing that holds the node. */
function describeExpiry(fate: Fate, { holds }: ScaleDownVerdict): string {
  if (fate.type !== 'expiring') return '';
  const isStalled = holds.some(({ why, pod }) => pod && (why === 'annotation' || why === 'budget'));
  if (!isStalled) return ', and is then removed whatever holds it';
  return fate.graceMs === undefined
    ? ', and its drain will then wait for the pods that cannot be evicted'
    : `, and the pods that cannot be evicted are deleted within ${formatDuration(fate.graceMs)} of that`;
}

export function summariseNode(verdict: ScaleDownVerdict, now: number): string {
  const { fate, autoscaler } = verdict;
  const outcome = describeOutcome(verdict, autoscaler ? AUTOSCALER_NAMES[autoscaler] : '');
  return fate ? `It ${describeFate(fate, now)}${describeExpiry(fate, verdict)}. ${outcome}`.trim() : outcome;
}

const PHRASES: Record<Standing, (count: number) => string> = {
  leaving: (count) => `${agree(count, 'is', 'are')} being removed`,
  'may-go': () => 'may go',
  stays: (count) => agree(count, 'stays', 'stay'),
  unknown: () => 'cannot be judged',
  'no-autoscaler': (count) => `${agree(count, 'has', 'have')} no known autoscaler`,
};

export function summarise(nodes: readonly ScaleDownVerdict[], [top]: readonly Holder[]): string {
  if (nodes.every(({ autoscaler }) => !autoscaler)) return 'No autoscaler is known to own any of these nodes.';
  const groups = groupBy(nodes, standingOf);
  const parts = Object.entries(PHRASES).flatMap(([standing, phrase]) => {
    const count = groups.get(standing as Standing)?.length;
    return count ? `${formatCount(count)} ${phrase(count)}` : [];
  });
  const tally = `Of ${counted(nodes.length, 'node')}, ${listed(parts, Infinity)}.`;
  if (!top?.alone.nodes) return tally;
  const { pods, nodes: held } = top.alone;
  const who = `${top.workload.kind === 'Pod' ? 'the pod' : `${counted(pods, 'pod')} of`} ${objectKey(top.workload)}`;
  return `${tally} ${capitalised(who)} ${agree(pods, 'holds', 'hold')} ${counted(held, 'node')} that nothing else does.`;
}

/** What could not be read, and what was assumed in its place. */
export function assumptionsFor(view: ClusterView, nodes: readonly ScaleDownVerdict[]): string[] {
  const owned = nodes.filter(({ autoscaler }) => autoscaler);
  const karpenters = owned.filter(({ autoscaler }) => autoscaler === 'karpenter');
  if (owned.length === 0) return [];
  return [
    owned.filter(({ mayGo }) => mayGo).length > 1 &&
      'Each node is judged on its own, so those that may go may not all go together.',
    karpenters.some(({ source }) => source !== 'unread') &&
      `Karpenter's flags are taken to be the defaults: it keeps soft rules, and does not replace spot with spot. ${pricesIn(view) ? 'Where a price is not known,' : 'No prices are known, so'} a smaller or a spot node counts as cheaper.`,
    karpenters.some(({ source }) => source === 'configuration') &&
      "A pool from the configuration is taken to have Karpenter's default policy and budget.",
    karpenters.length < owned.length &&
      "cluster-autoscaler's flags are taken to be the defaults: a threshold of 50%, and nodes kept for local storage, kube-system and unknown controllers.",
    owned.some(({ source }) => source === 'unread') &&
      'For a full answer, let Bayplan read the NodePools or the status of cluster-autoscaler, or describe the pools in its configuration.',
    !view.wasRead('PodDisruptionBudget') && 'Disruption budgets were not read, and may hold a node.',
    !view.wasRead('PersistentVolume') && 'Volumes were not read, and may tie a pod to its zone or its node.',
  ].filter((note) => typeof note === 'string');
}
