// Awkward shapes, piled one after another on the large cluster.
import { QUARTER_OF_START_UP_MS } from './harness/start-up';
import { atMost, type Bench, duration, timed, whole } from './harness/bench';
import type { Shape } from './synthetic/shapes';

const MAX_SETTLING_MS = 10_000;
/** About as fast as a watch delivers. */
const BURST_RATE = 20_000;

interface Case {
  name: string;
  shape: Shape;
  size: number;
  rate: number;
  /** The last finding that it brings about. */
  sign?: { rule: string; workload: string };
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
      sign: { rule: 'unschedulable', workload: 'data/Deployment/edge' },
    },
    {
      name: `${whole(pending)} Pending pods`,
      shape: 'pending',
      size: pending,
      rate: BURST_RATE,
      sign: { rule: 'unschedulable', workload: `data/Deployment/hungry-${Math.ceil(pending / 10) - 1}` },
    },
    {
      name: 'A zone lost at once',
      shape: 'zoneLoss',
      size: 1,
      rate: BURST_RATE,
      sign: { rule: 'replicas-lost', workload: 'shop/Deployment/cart' },
    },
  ];
}

export async function shapes(bench: Bench): Promise<void> {
  const rig = await bench.large();
  const { server, api } = rig;
  for (const { name, sign, ...order } of casesOf(bench)) {
    const findings = async (query: object) =>
      (await server.get<{ items: unknown[] }>('findings', { ...sign, ...query })).items;
    const earlier = await rig.caughtUp();
    let settlingMs, changes;
    const { delayP99Ms, delayMaxMs, cpuMs } = await rig.stretch(order.shape, async () => {
      await api.order({ do: 'shape', ...order });
      [settlingMs] = await timed(async () => {
        changes = (await rig.caughtUp()) - earlier;
        // The route answers once every workload that was touched has been judged again.
        const judged = await findings({ details: false });
        if (sign && judged.length === 0) throw new Error(`${sign.workload} has no ${sign.rule} finding`);
        await server.recorded();
      });
    });
    bench.report({
      name: `${name}: from the last of ${whole(changes)} changes until judged and recorded`,
      ...atMost(settlingMs, MAX_SETTLING_MS, duration),
      baseline: `${whole((1000 * cpuMs) / changes)} µs a change; delay ${duration(delayP99Ms)} at p99, ${duration(delayMaxMs)} at most`,
    });
    if (!sign) continue;
    const asked = await rig.stretch(`${order.shape}-finding`, () => findings({}));
    bench.report({
      name: `${name}: its finding, with causes and fixes`,
      ...atMost(asked.wallMs, QUARTER_OF_START_UP_MS, duration),
      baseline: `longest delay ${duration(asked.delayMaxMs)}`,
    });
  }
  await rig.requireNothingLost();
}
