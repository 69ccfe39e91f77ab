import type { ClusterView, PodRecord } from '@bayplan/cluster';
import { approximationsFor } from './approximations';
import {
  DEFAULT_SCHEDULER_CONFIG,
  type ByScorePlugin,
  type FilterName,
  type SchedulerConfig,
  type ScoreName,
} from './framework/config';
import { Cycle } from './framework/cycle';
import { scoreAt } from './framework/scores';
import { Filtering, type PluginRefusal } from './filtering';
import { sampleSize, scoreNodes } from './scoring';
import { unmodelledFor, type Unmodelled } from './unmodelled';

export interface NodeVerdict {
  readonly name: string;
  readonly feasible: boolean;
  /** The first filter that fails, which is the only one that the scheduler reports. */
  readonly failedPlugin?: FilterName;
  /** That filter's reasons, in the scheduler's words. */
  readonly reasons: readonly string[];
  /** Weighted. Empty unless two or more nodes are feasible; a skipped plugin is absent. */
  readonly scores: ByScorePlugin;
  readonly total: number;
}

export interface Decision {
  /** By name. */
  readonly nodes: readonly NodeVerdict[];
  /** The scheduler picks one of these at random. Empty where nothing fits. */
  readonly best: readonly string[];
  /** Preemption had nominated the pod to a node that now fits, which the scheduler takes without scoring. */
  readonly nominated: boolean;
  /** Where nothing fits: "0/5 nodes are available: ...". */
  readonly message: string | undefined;
  readonly unmodelled: readonly Unmodelled[];
  /** Set where more nodes are feasible than the scheduler looks at: the number that it scores. */
  readonly sampleSize: number | undefined;
  /** The scheduler name of the profile that was applied. */
  readonly profile: string;
  /** The version that was modelled, such as `1.34`. */
  readonly version: string;
  readonly approximate: boolean;
  /** Why it is approximate for this pod, in sentences. */
  readonly approximations: readonly string[];
  /** Every failing filter, not only the first. Ask before the view changes. */
  refusals(nodeName: string): PluginRefusal[];
}

/** What kube-scheduler would make of the pod if it were pending. A pod that is in the view does not count itself. */
export function schedule(
  view: ClusterView,
  pod: PodRecord,
  config: SchedulerConfig = DEFAULT_SCHEDULER_CONFIG,
): Decision {
  const cycle = new Cycle(view, pod, config);
  const { table, release } = cycle;
  const filtering = new Filtering(cycle);
  const reports = table.nodes.map((_, row) => filtering.report(row));
  const feasible = [...reports.keys()].filter((row) => !reports[row]);
  const { plugins, totals, best } = scoreNodes(cycle, feasible);

  let scored = 0;
  const nodes = table.nodes.map(({ name }, row): NodeVerdict => {
    const report = reports[row];
    if (report)
      return { name, feasible: false, failedPlugin: report.plugin, reasons: report.reasons, scores: {}, total: 0 };
    const at = scored++;
    const scores: Partial<Record<ScoreName, number>> = {};
    for (const plugin of plugins) scores[plugin.name] = scoreAt(plugin.scores, at) * plugin.weight;
    return { name, feasible: true, reasons: [], scores, total: totals[at] ?? 0 };
  });

  // A pod that was never refused cannot have preempted. Its nomination only announces the choice that the scores made.
  const announced = release.nominatesBeforeBinding && !pod.refusal;
  const nominee = announced ? undefined : nodes.find(({ name, feasible }) => feasible && name === pod.nominatedNode);
  const scoredBy = nominee ? [] : plugins.map(({ name }) => name);
  const approximations = approximationsFor(cycle, scoredBy);
  // An explanation asks several times about each node.
  const refusalsByRow = new Array<PluginRefusal[] | undefined>(nodes.length);
  return {
    nodes,
    best: nominee ? [nominee.name] : best.map((row) => table.node(row).name),
    nominated: nominee !== undefined,
    message: feasible.length === 0 ? filtering.message((row) => reports[row]?.reasons) : undefined,
    unmodelled: unmodelledFor(cycle, config, pod.node ?? table.nodes[best[0] ?? -1]?.name),
    sampleSize: !nominee && feasible.length > sampleSize(cycle) ? sampleSize(cycle) : undefined,
    profile: cycle.profile.schedulerName,
    version: release.version,
    approximate: approximations.length > 0,
    approximations,
    refusals(nodeName) {
      const row = table.rowOf(nodeName);
      return row === undefined ? [] : (refusalsByRow[row] ??= filtering.refusals(row));
    },
  };
}
