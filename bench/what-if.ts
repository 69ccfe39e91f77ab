// Losing a zone, while other requests are timed.
import { liveRequestsDuring } from './churn/past';
import { atMost, type Bench, duration, percentile, times, whole } from './harness/bench';
import { Rig } from './harness/rig';
import { startUpMsOf } from './harness/start-up';

export async function whatIf(bench: Bench): Promise<void> {
  const nodes = bench.sized(1000);
  const rig = await Rig.start({ ...bench.options, nodes });
  try {
    let displaced = 0;
    const simulating = rig.stretch('what-if', async () => {
      const steps = [{ type: 'lose-zone', name: 'eu-west-1a' }];
      const { workloads } = await rig.server.post<{ workloads: { displaced: number }[] }>('simulations', { steps });
      for (const workload of workloads) displaced += workload.displaced;
    });
    const requestMs = await liveRequestsDuring(rig, simulating);
    const { wallMs } = await simulating;
    bench.report({
      name: `Losing a zone of ${whole(nodes)} nodes (${whole(displaced)} pods displaced)`,
      ...atMost(wallMs, startUpMsOf(nodes) / 2, duration),
      baseline: `${times(wallMs / rig.startUpMs)} Bayplan's start-up of ${duration(rig.startUpMs)}`,
    });
    bench.report({
      name: 'A live request meanwhile, p99',
      ...atMost(percentile(requestMs, 0.99), 250, duration),
      baseline: `median of ${requestMs.length}: ${duration(percentile(requestMs, 0.5))}`,
    });
  } finally {
    await rig.stop();
  }
}
