import type { ClusterView } from '@bayplan/cluster';
import type { Objective } from '../findings';
import { LARGE, type FixContext } from '../trials';
import type { Aim } from './aim';

/** What stays the same throughout the search for one plan. */
export interface Setting {
  /** Its view is the cluster as it was read. */
  readonly context: FixContext;
  /** The cluster once the scheduler and the autoscalers have finished what they were about to do. */
  readonly start: ClusterView;
  readonly objectives: readonly Objective[];
  readonly aim: Aim;
  /** The one kind of step that may be taken. */
  readonly only: FixContext['only'];
}

/** In pods times nodes. Above `one`, no fix for an objective is searched for either. */
const MAX_SIZE = { several: 20_000, one: 400_000 };

/** In how many futures the objectives are judged after each step. Each repeats the loss of every zone or node. */
export function futuresForObjectives({ start }: Setting): number {
  const size = start.count('Pod') * start.count('Node');
  return size <= MAX_SIZE.several ? 3 : Number(size <= MAX_SIZE.one);
}

export const isLarge = ({ start }: Setting): boolean => start.count('Node') > LARGE.nodes;
