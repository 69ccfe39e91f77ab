import { narrowedTo, othersOn, requireNamespaces, requireNode, requireWorkload } from '@bayplan/analysis/inventory';
import {
  allocatableOfCluster,
  basisOf,
  hourlySeries,
  patchFor,
  rankKey,
  savingsOf,
  shareNode,
  summariseUsage,
  usageOfWorkloads,
  withPatches,
  workloadUsage,
  type UsageContext,
  type WorkloadUsage,
} from '@bayplan/analysis/usage';
import { workloadKey } from '@bayplan/cluster';
import type { AnswerContext, AnswerFunctions } from './context';
import { pageOf } from './paging';

/** Only this many workloads' sketches are in memory at once. */
const WORKLOADS_PER_READ = 50;

async function openUsage({ view: live, usage, usageHistory }: AnswerContext, periodMs: number) {
  const view = live.fork();
  const history = await usageHistory(periodMs);
  const basis: UsageContext = {
    view,
    usage,
    allocatable: allocatableOfCluster(view),
    period: history?.period,
  };
  return { history, basis };
}

export const usageReport = ({ cached }: AnswerContext, periodMs: number) =>
  cached({ name: 'usage', parameters: periodMs, isSameForAll: true }, async (context) => {
    const { history, basis } = await openUsage(context, periodMs);
    const all = basis.view.workloads();
    const workloads: WorkloadUsage[] = [];
    for (let i = 0; i < all.length; i += WORKLOADS_PER_READ) {
      const some = all.slice(i, i + WORKLOADS_PER_READ);
      const totals = await history?.totalsOf(some.map(workloadKey));
      workloads.push(...(await context.run(usageOfWorkloads(basis, some, totals))));
    }
    return { usageBasis: basisOf(basis, workloads, history?.provenance), allocatable: basis.allocatable, workloads };
  });

export const USAGE_ANSWERS = {
  async usage(context, query) {
    const chosen = requireNamespaces(context, query);
    const { usageBasis, allocatable, workloads } = await usageReport(context, query.period);
    const wanted = workloads.filter(({ namespace }) => chosen.has(namespace));
    return {
      narrowedTo: narrowedTo(context.view, chosen),
      usageBasis,
      ...summariseUsage(wanted, allocatable, query.sort),
    };
  },

  async 'usage/workloads'(context, query) {
    const chosen = requireNamespaces(context, query);
    const { usageBasis, workloads } = await usageReport(context, query.period);
    const wanted = workloads.filter(({ namespace }) => chosen.has(namespace));
    const page = pageOf(wanted, (report) => rankKey(report, query.sort), query);
    const items = await context.run(withPatches({ ...context, view: context.view.fork() }, page.items));
    return { ...page, items, usageBasis };
  },

  'usage/savings'({ view, visible, cached }, { period, ...filter }) {
    const chosen = requireNamespaces({ view, visible }, filter);
    return cached({ name: 'savings', parameters: [period, chosen.key, chosen.description] }, async (context) => {
      const { workloads } = await usageReport(context, period);
      return context.run(savingsOf(context.view, workloads, context.scheduler, chosen));
    });
  },

  async 'workloads/{namespace}/{kind}/{name}/usage'(context, { namespace, kind, name, period }) {
    const workload = requireWorkload(context.view, { namespace, kind, name });
    const key = workloadKey(workload);
    const { history, basis } = await openUsage(context, period);
    const totals = await history?.totalsOf([key]);
    const hours = await history?.hoursOf(key);
    const report = workloadUsage(basis, workload, totals?.get(key));
    const patch = await context.run(patchFor({ ...context, view: basis.view }, workload, report.containers));
    return {
      ...report,
      ...patch,
      usageBasis: basisOf(basis, [report], history?.provenance),
      series: hours ? hourlySeries(hours) : [],
    };
  },

  'nodes/{name}/sharing'({ view, visible, usage }, { name }) {
    const whole = shareNode(view, requireNode(view, name), usage);
    const pods = whole.pods.filter(({ namespace }) => visible.has(namespace));
    return { ...whole, pods, others: othersOn(view, name, visible, usage) };
  },
} satisfies AnswerFunctions;
