import { counted, isActive, runningOn, type ClusterView, type PodSpec, type Work } from '@bayplan/cluster';
import { replacementFor } from '../disruption';
import { domainNoun } from '../findings/phrases';
import { placementRulesOf } from '../findings/placement-rules';
import { unreachable } from '../simulation';
import { BY_NODE, BY_ZONE, placementOf, spreadOf, type Topology } from '../spread';
import type { Case } from './case';
import { REQUIRED, type Draft } from './draft';
import type { Success } from './trial';

const hardRulesOf = (spec: PodSpec) =>
  JSON.stringify([
    placementRulesOf({ labels: {}, spec }).filter(({ hard }) => hard),
    spec.affinity?.nodeAffinity?.[REQUIRED],
  ]);

export const changesHardRules = (before: Draft, after: Draft): boolean =>
  hardRulesOf(before.spec) !== hardRulesOf(after.spec);

/** Of this workload's pods, once its fullest domain is lost; undefined where it has only the one. */
function* pendingAfterLoss({ workload, land }: Case, view: ClusterView, topology: Topology): Work<number | undefined> {
  const { worst, domainCount } = spreadOf(view, placementOf(view, workload), topology);
  if (!worst || domainCount < 2) return undefined;
  const state = view.fork();
  for (const node of view.nodes()) if (topology.domainOf(node) === worst.domain) state.put(unreachable(node));
  const replacements = worst.replicas.flatMap((pod) => replacementFor(view, pod) ?? []);
  for (const pod of worst.replicas) state.remove(pod);
  let pending = 0;
  for (const pod of replacements) {
    const landing = land(state, pod);
    const node = landing.outcome === 'fits' ? landing.best[0] : undefined;
    if (node) state.put(runningOn(pod, node.name));
    else pending++;
    yield;
  }
  return pending;
}

/** Only a hard rule can keep a pod Pending, so a patch that leaves those alone has none of these costs. */
export function* costsOfHardRules(subject: Case, before: Draft, draft: Draft, after: ClusterView): Work<string[]> {
  if (!changesHardRules(before, draft)) return [];
  const costs: string[] = [];
  for (const topology of [BY_NODE, BY_ZONE]) {
    const pending = yield* pendingAfterLoss(subject, after, topology);
    if (pending)
      costs.push(`If its fullest ${domainNoun(topology.key)} is lost, ${counted(pending, 'pod')} would stay Pending.`);
  }
  const isStricter = draft.spec.topologySpreadConstraints?.some(
    (rule) =>
      rule.whenUnsatisfiable === 'DoNotSchedule' &&
      !before.spec.topologySpreadConstraints?.some(
        (old) => old.topologyKey === rule.topologyKey && old.whenUnsatisfiable === 'DoNotSchedule',
      ),
  );
  if (isStricter)
    costs.push('A hard constraint keeps a pod Pending when the emptiest domain has no room, even if others do.');
  return costs;
}

export function costsOfRollout({ facts }: Case, { fewestReady, next }: Success): string[] {
  const ready = facts.pods.filter((pod) => pod.ready && isActive(pod)).length;
  const fewest =
    fewestReady === 0
      ? 'no replica is'
      : `as few as ${fewestReady} of ${ready} replicas ${fewestReady === 1 ? 'is' : 'are'}`;
  return [
    fewestReady < ready && `During a rollout ${fewest} Ready.`,
    next === 'hangs' && 'The rollout after this one may not finish.',
    next === 'relapses' && 'A later rollout can bring the finding back.',
  ].filter((cost) => cost !== false);
}
