import type { ClusterRecord, PodRecord } from '@bayplan/cluster';

/** What a workload's controller would do next in a rollout. */
export interface RolloutStrategy {
  readonly replicas: number;
  /** The next pod to create. */
  create(): PodRecord | undefined;
  /** The pods to delete now. */
  remove(): PodRecord[];
  /** For one that has stages: goes on where it may, and gives what to store then. */
  advance?(): ClusterRecord[] | undefined;
  /** For one that also makes pods of earlier revisions, so that a count of the new ones does not tell. */
  readonly isDone?: boolean;
  /** What to store once nothing moves. */
  atRest?(): ClusterRecord[];
}
