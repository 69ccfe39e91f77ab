import { SEVERITIES, type JudgedFinding } from '@bayplan/analysis/findings';
import { describeWorkload, figuresOf, figuresOfAll } from '@bayplan/analysis/inventory';
import type { ListedWorkload, WorkloadSort, WorkloadsQuery } from '@bayplan/api/inventory';
import { objectKey, workloadKey, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import type { Work } from '@bayplan/common';
import type { AnswerContext, AnswerFunction } from './context';
import { siftWorkloads } from './inventory-filters';
import { sortedPageOf, type Order } from './paging';

type WorstFindings = ReadonlyMap<string, JudgedFinding>;

/** Takes them worst first. */
function* worstByWorkload(findings: readonly JudgedFinding[]): Work<WorstFindings> {
  const worst = new Map<string, JudgedFinding>();
  for (const finding of findings) {
    const key = finding.workload && workloadKey(finding.workload);
    if (key && !worst.has(key)) worst.set(key, finding);
    yield;
  }
  return worst;
}

async function sortValues(
  { view, cached }: AnswerContext,
  by: WorkloadSort,
  worst: WorstFindings | undefined,
): Promise<Order<WorkloadRef>['valueOf']> {
  if (by === 'name') return objectKey;
  if (by === 'kind') return ({ kind }) => kind;
  if (by === 'worst') {
    return (workload) => {
      const finding = worst?.get(workloadKey(workload));
      return finding ? SEVERITIES.indexOf(finding.severity) : null;
    };
  }
  // In a large cluster these may be seconds old, and so lack the newest workloads.
  const known = await cached({ name: 'workload-figures', dependsOnlyOnView: true, isSameForAll: true }, (context) =>
    context.run(figuresOfAll(context.view)),
  );
  return (workload) => (known.get(workloadKey(workload)) ?? figuresOf(view, workload))[by];
}

function* describeAll(
  view: ClusterView,
  workloads: readonly WorkloadRef[],
  worst: WorstFindings | undefined,
): Work<ListedWorkload[]> {
  const described: ListedWorkload[] = [];
  for (const workload of workloads) {
    const found = worst?.get(workloadKey(workload));
    const worstFinding = found && { id: found.id, rule: found.rule, severity: found.severity, summary: found.summary };
    described.push({ ...describeWorkload(view, workload), ...(worst && { worstFinding: worstFinding ?? null }) });
    yield;
  }
  return described;
}

const columnOf = ({ sort }: WorkloadsQuery) => sort?.replace(/^-/, '') as WorkloadSort | undefined;

/** Only the workloads of the page are described. */
export const listWorkloads: AnswerFunction<'workloads'> = async (context, query) => {
  const { run, findings, visible } = context;
  const [view, by, showsWorst] = [context.view.fork(), columnOf(query), query.findings === 'true'];
  const worst = showsWorst || by === 'worst' ? await run(worstByWorkload(await findings())) : undefined;
  const order = query.sort && by && { sort: query.sort, valueOf: await sortValues({ ...context, view }, by, worst) };
  const { matching, counts } = await run(siftWorkloads({ view, visible }, query));
  const { items, next } = await run(sortedPageOf(matching, workloadKey, order, query));
  return {
    items: await run(describeAll(view, items, showsWorst ? worst : undefined)),
    next,
    ...(query.counts === 'true' && { counts }),
  };
};
