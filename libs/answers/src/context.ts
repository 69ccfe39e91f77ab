import type { Finding, JudgedFinding, RuleSettings, Survival } from '@bayplan/analysis/findings';
import type { WorkloadRollup } from '@bayplan/analysis/rollups';
import type { ObjectiveSpan } from '@bayplan/analysis/survival';
import type { Period, Provenance } from '@bayplan/analysis/usage';
import type { AnswerTo, ClusterQuestion, InputOf } from '@bayplan/api/questions';
import type { ScrapedPast } from '@bayplan/analysis/reconstruction';
import type { ClusterView, Past, UsageSample } from '@bayplan/cluster';
import type { NamespaceSet, Work } from '@bayplan/common';
import type { KubectlTarget } from '@bayplan/format';
import type { SchedulerConfig } from '@bayplan/scheduler';

/** Stored usage over one period. Workloads go by `workloadKey`. */
export interface UsageHistory {
  readonly period: Period;
  /** Of the totals that have been read so far. */
  readonly provenance: Provenance;
  totalsOf(workloads: readonly string[]): Promise<ReadonlyMap<string, WorkloadRollup>>;
  /** By the start of each hour that has data. */
  hoursOf(workload: string): Promise<Map<number, WorkloadRollup>>;
}

export interface CacheKey {
  /** What is worked out, such as `packing`. Each name has only one type of result. */
  readonly name: string;
  /** Everything that it depends on, besides the cluster and the instant. */
  readonly parameters?: unknown;
  /** It depends on neither usage nor the time, so it stays right until the view changes. */
  readonly dependsOnlyOnView?: boolean;
  /** It is worked out once for every caller, about the whole cluster. Whoever uses it must narrow it. */
  readonly isSameForAll?: boolean;
}

/** One cluster at one instant. The server makes one for each request, and a command makes one from its source. */
export interface AnswerContext {
  /** On a server it changes between ticks: fork it before `run` or any other await. */
  readonly view: ClusterView;
  /** The namespaces that the caller may see. The view has them all, since other teams' pods take room. */
  readonly visible: NamespaceSet;
  /** The instant that the view shows. */
  readonly time: number;
  readonly usage: UsageSample | undefined;
  /** Undefined where there is no history. */
  readonly past: Past | undefined;
  /** Absent where there is no Prometheus. */
  readonly scraped?: ScrapedPast | undefined;
  readonly scheduler: SchedulerConfig;
  readonly kubectlTarget: KubectlTarget | undefined;
  /** The `rules` part of the configuration. */
  readonly settings: RuleSettings;
  /** Does long work. On a server it rejects once the client has left. */
  readonly run: <T>(work: Work<T>) => Promise<T>;
  /** Shares a costly result among requests. `compute` must use the context that it is given, whose view is a fork. */
  readonly cached: <T>(key: CacheKey, compute: (context: AnswerContext) => Promise<T>) => Promise<T>;
  /** Worst first. */
  readonly findings: () => Promise<readonly JudgedFinding[]>;
  /** What the loss of the zones and nodes that matter would do. */
  readonly survival: () => Promise<Survival>;
  readonly hasObjectives: boolean;
  /** Those that overlap the period, oldest first. Undefined where there is no history. */
  readonly objectiveSpans: (from: number, to: number) => Promise<readonly ObjectiveSpan[] | undefined>;
  /** The cluster at that time, or at the start of the history if that is later. Undefined where there is none. */
  readonly earlier: (time: number) => Promise<AnswerContext | undefined>;
  /** Adds causes and fixes, in order, to as many as there is time for. */
  readonly withDetails: (findings: readonly JudgedFinding[]) => Promise<Finding[]>;
  /** Of the period that ends at this instant. Undefined where there is no history. */
  readonly usageHistory: (periodMs: number) => Promise<UsageHistory | undefined>;
}

export type AnswerFunction<Name extends ClusterQuestion> = (
  context: AnswerContext,
  input: InputOf<Name>,
) => AnswerTo<Name> | Promise<AnswerTo<Name>>;

export type AnswerFunctions = { readonly [Name in ClusterQuestion]?: AnswerFunction<Name> };
