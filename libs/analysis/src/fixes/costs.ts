import { objectKey, sameWorkload, type PodRecord } from '@bayplan/cluster';
import { agree, counted, listed } from '@bayplan/format';
import { isServing } from '@bayplan/simulator';
import { changesHardRules, costOfEdit, editOfType, replacesPods } from '../edits';
import type { Objective } from '../findings';
import type { Money } from '../money';
import { BY_NODE } from '../spread';
import { FixSubject, type Durability, type Success } from '../trials';
import { describeMakingRoom, describeVictims, domainNoun } from '../wording';
import { costsInNodes } from './autoscaler-wording';

// What a checked change gives up, in sentences.

const staysPending = (count: number) => `${counted(count, 'pod')} would stay Pending`;

const describeMoved = (pods: readonly PodRecord[]) =>
  pods.length > 0 &&
  `${listed(pods.map(objectKey))} ${agree(pods.length, 'is', 'are')} interrupted, to start again on another node.`;

function costsOfInterruption({ facts, view }: FixSubject, { change, fewestReady }: Success): (string | false)[] {
  const ready = facts.pods.filter((pod) => isServing(view, pod)).length;
  const { length: replicas } = facts.placement.replicas;
  const budgetChange = editOfType(change, 'loosen-budget')?.change;
  if (budgetChange?.type === 'unhealthy-may-go')
    return ['A drain may then evict a pod that was about to become Ready.'];
  if (budgetChange && !facts.placement.hasSpread) return ['A drain then interrupts a pod, and its work may be lost.'];
  if (budgetChange) {
    return [
      replicas === 1
        ? 'A drain then interrupts the only replica.'
        : `A drain then leaves ${replicas - 1} of ${replicas} replicas for a time.`,
    ];
  }
  const deleted = editOfType(change, 'delete-pods')?.pods;
  if (deleted) {
    return [
      describeMoved(deleted.filter((pod) => !facts.pods.includes(pod))),
      fewestReady < ready &&
        `Until the new pod is Ready, ${fewestReady} of ${replicas} replicas ${agree(fewestReady, 'serves', 'serve')}.`,
    ];
  }
  const fewest =
    fewestReady === 0
      ? 'no replica is'
      : `as few as ${fewestReady} of ${ready} replicas ${agree(fewestReady, 'is', 'are')}`;
  const moved = editOfType(change, 'move-pods')?.pods ?? [];
  return [
    replacesPods(change) && facts.placement.replicas.length > 0 && 'Every pod is replaced.',
    fewestReady < ready && `During a rollout ${fewest} Ready.`,
    describeMoved(moved),
  ];
}

export const objectivesOver = ({ context, workload }: FixSubject): Objective[] =>
  (context.survival?.objectives ?? []).flatMap(({ objective, covered }) =>
    covered.some((each) => sameWorkload(each, workload)) ? objective : [],
  );

/** Pods that are Pending under soft rules lack room, which is not the fix's doing. */
function costsOverTime(
  { drain, scaling, losses }: Durability,
  isHard: boolean,
  objectives: readonly Objective[],
): (string | false)[] {
  const nodeLoss = losses.find(({ topologyKey }) => topologyKey === BY_NODE.key);
  const isLikeLoss = drain.pending === nodeLoss?.pending;
  return [
    ...losses.flatMap(({ topologyKey, pending, victims }) => {
      const lost = `If its fullest ${domainNoun(topologyKey)} is lost`;
      const orDrained = topologyKey === BY_NODE.key && isLikeLoss ? ' or drained' : '';
      const missed = objectives.find(({ survive }) => survive === domainNoun(topologyKey));
      return [
        pending > 0 &&
          `${lost}${orDrained}, ${staysPending(pending)}${missed ? `, which misses the objective ${missed.name}` : ''}.`,
        victims.length > 0 && `${lost}, its pods would preempt ${describeVictims(victims)}.`,
      ];
    }),
    isHard && drain.pending > 0 && !isLikeLoss && `While one of its nodes is drained, ${staysPending(drain.pending)}.`,
    isHard &&
      scaling !== undefined &&
      scaling.pending > 0 &&
      `Scaled to ${scaling.replicas} replicas, ${staysPending(scaling.pending)}.`,
    drain.relapses && 'A drain of one of its nodes can undo it.',
    scaling?.relapses === true && 'Scaling the workload down can undo it, since that pays no heed to placement rules.',
  ];
}

export function costsOf(subject: FixSubject, success: Success, money?: Money): string[] {
  const { change, victims, stranded, next, durability, worst } = success;
  // Where nodes come, they set no ceiling on the replicas.
  const grows = durability?.scaling?.pending === 0 && durability.scaling.nodesAdded > 0;
  const costs = [
    ...costsOfInterruption(subject, success),
    ...costsInNodes(subject, success, money),
    ...change.edits.map((edit) => !(grows && edit.type === 'add-anti-affinity') && costOfEdit(edit)),
    victims.length > 0 && describeMakingRoom(victims, stranded),
    next === 'hangs' && 'The rollout after this one may not finish.',
    next === 'relapses' && 'A later rollout can undo it.',
    ...(durability ? costsOverTime(durability, changesHardRules(change), objectivesOver(subject)) : []),
    ...worst.sideEffects.map(({ rule, summary }) => `It can lead to ${rule}: ${summary}`),
  ];
  return [...new Set(costs.filter((cost) => typeof cost === 'string'))];
}
