import type { WorkloadTarget } from '@bayplan/analysis/inventory';
import type { Finding } from '@bayplan/api/findings';
import type { AnswerTo, BodyOf, ClusterQuestion, ItemOf, PagedQuestion, ParametersOf } from '@bayplan/api/questions';
import type { WorkloadRef } from '@bayplan/cluster';

/** One cluster that a command puts its questions to: on a server, or read from a source. `--at` is added for it. */
export interface Asker {
  readonly cluster: string;
  /** Where it comes from, as in "the file cluster.json". */
  readonly description: string;
  readonly ask: <Name extends ClusterQuestion>(
    name: Name,
    parameters: ParametersOf<Name>,
    body?: BodyOf<Name>,
  ) => Promise<AnswerTo<Name>>;
  /** The items of every page. */
  readonly all: <Name extends ClusterQuestion & PagedQuestion>(
    name: Name,
    parameters: ParametersOf<Name>,
  ) => Promise<ItemOf<Name>[]>;
  /** With their causes, and at least the best fix. One that does not hold any more is left out. */
  readonly leadFindings: (ids: readonly string[]) => Promise<Finding[]>;
  /** The API server's, such as `v1.34.3`, where that is known. */
  readonly kubernetesVersion?: () => Promise<string | undefined>;
  /** Fills in the kind. The error for a mistyped name gives the nearest. */
  readonly findWorkload: (target: WorkloadTarget) => Promise<WorkloadRef>;
}
