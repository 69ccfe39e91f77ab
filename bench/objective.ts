// How long after a change a zone objective over every workload is judged again.
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, type Bench, duration, whole } from './harness/bench';
import { PATIENCE, Rig } from './harness/rig';
import { startUpMsOf } from './harness/start-up';

/** After a check, the server rests for four times as long. */
const REST = 5;

export async function objective(bench: Bench): Promise<void> {
  const nodes = bench.options.isSizeGiven ? bench.options.nodes : 1000;
  const objectives = [{ name: 'zones', survive: 'zone' }];
  const rig = await Rig.start({ ...bench.options, nodes, config: { objectives } });
  const { server, api } = rig;
  const isMissedBy = async (workload: string) => {
    const query = { rule: 'objective-missed', workload, details: false };
    return (await server.get<{ items: unknown[] }>('findings', query)).items.length > 0;
  };
  const breach = (size: number) =>
    rig.stretch('objective', async () => {
      await api.order({ do: 'shape', shape: 'oneZone', size, rate: bench.options.rate });
      await server.until('the breach', () => isMissedBy(`data/Deployment/huddled-${size}`), PATIENCE);
    });
  try {
    await api.order({ do: 'usage', served: false });
    // The first may wait for the check of the start, so it only tells when the server will have rested.
    await sleep(REST * (await breach(2)).wallMs);
    const { wallMs, cpuMs } = await breach(3);
    bench.report({
      name: `A zone objective at ${whole(nodes)} nodes: from a change to its finding`,
      ...atMost(wallMs, startUpMsOf(nodes), duration),
      baseline: `Bayplan's start-up: ${duration(rig.startUpMs)}; ${duration(cpuMs)} of processor time`,
    });
  } finally {
    await rig.stop();
  }
}
