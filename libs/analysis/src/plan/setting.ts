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

export const isLarge = ({ start }: Setting): boolean => start.count('Node') > LARGE.nodes;
