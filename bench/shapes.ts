// Awkward shapes, piled one after another on the large cluster.
import { QUARTER_OF_START_UP_MS } from './churn/past';
import { atMost, type Bench, duration, timed, whole } from './harness/bench';
import type { Shape } from './synthetic/shapes';

const MOST_SETTLING_MS = 10_000;
/** About as fast as a watch delivers. */
const BURST_RATE = 20_000;

interface Case {
  name: string;
  shape: Shape;
  size: number;
  rate: number;
  /** The findings that show it to have been judged, and how many more of them there must be. */
  sign?: { rule: string; more: number; workload: string };
}

function casesOf(bench: Bench): Case[] {
  const { nodes, rate } = bench.options;
  const [pending, runs] = [bench.sized(10_000), bench.sized(2500)];
  return [
    { name: `${whole(runs)} runs of CronJobs`, shape: 'cronJobs', size: runs, rate },
    {
      name: `${whole(nodes)} replicas with anti-affinity`,
      shape: 'antiAffinity',
      size: nodes,
      rate,
      sign: { rule: 'unschedulable', more: 1, workload: 'data/Deployment/edge' },
    },
    {
      name: `${whole(pending)} Pending pods`,
      shape: 'pending',
      size: pending,
      rate: BURST_RATE,
      sign: { rule: 'unschedulable', more: pending / 10, workload: 'data/Deployment/hungry-0' },
    },
    {
      name: 'A zone lost at once',
      shape: 'zoneLoss',
      size: 1,
      rate: BURST_RATE,
      sign: { rule: 'replicas-lost', more: 1, workload: 'shop/Deployment/cart' },
    },
  ];
}

export async function shapes(bench: Bench): Promise<void> {
  const rig = await bench.large();
  const { server, api } = rig;
  for (const { name, sign, ...order } of casesOf(bench)) {
    const findings = () => rig.metric('bayplan_findings', `rule="${sign?.rule}"`);
    const [known, earlier] = [await findings(), await rig.caughtUp()];
    let settlingMs, changes;
    const { delayP99Ms, delayMaxMs, cpuMs } = await rig.stretch(order.shape, async () => {
      await api.order({ do: 'shape', ...order });
      [settlingMs] = await timed(async () => {
        changes = (await rig.caughtUp()) - earlier;
        const isJudged = async () => (await findings()) >= known + (sign?.more ?? 0);
        await server.until('the findings', isJudged, { timeoutMs: 120_000, everyMs: 250 });
        await server.recorded();
      });
    });
    bench.report({
      name: `${name}: from the last of ${whole(changes)} changes until judged and recorded`,
      ...atMost(settlingMs, MOST_SETTLING_MS, duration),
      baseline: `${whole((1000 * cpuMs) / changes)} µs a change; delay ${duration(delayP99Ms)} at p99, ${duration(delayMaxMs)} at most`,
    });
    if (!sign) continue;
    const asked = await rig.stretch(`${order.shape}-finding`, async () => {
      const { items } = await server.get<{ items: unknown[] }>('findings', {
        workload: sign.workload,
        rule: sign.rule,
      });
      if (items.length === 0) throw new Error(`${sign.workload} has no ${sign.rule} finding`);
    });
    bench.report({
      name: `${name}: its finding, with causes and fixes`,
      ...atMost(asked.wallMs, QUARTER_OF_START_UP_MS, duration),
      baseline: `longest delay ${duration(asked.delayMaxMs)}`,
    });
  }
}
