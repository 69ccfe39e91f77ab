// The answers that are worked out on demand, each asked for once on the large cluster.
import { QUARTER_OF_START_UP_MS } from './harness/start-up';
import { atMost, type Bench, duration } from './harness/bench';

const QUESTIONS = {
  findings: ['20 findings with causes and fixes', 'findings?limit=20'],
  explanation: ['Why a pod is Pending', 'pods/data/{pending}/explanation'],
  capacity: ['Bin-packing', 'capacity'],
  headroom: ["A workload's headroom", 'workloads/shop/Deployment/cart/headroom'],
};

export async function analyses(bench: Bench): Promise<void> {
  const rig = await bench.large();
  const { server } = rig;
  // A reading of usage takes seconds at full size, and would be charged to whichever question it met.
  await rig.api.order({ do: 'usage', served: false });
  const { items } = await server.get<{ items: { name: string }[] }>('pods', { workload: 'data/Deployment/trainer' });
  for (const [key, [name, route]] of Object.entries(QUESTIONS)) {
    const { wallMs, cpuMs, delayMaxMs } = await rig.stretch(key, () =>
      server.get(route.replace('{pending}', items[0].name)),
    );
    bench.report({
      name,
      ...atMost(wallMs, QUARTER_OF_START_UP_MS, duration),
      baseline: `${duration(cpuMs)} of processor time, longest delay ${duration(delayMaxMs)}`,
    });
  }
  await rig.api.order({ do: 'usage', served: true });
}
