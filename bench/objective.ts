// How long after a change a zone objective over every workload is judged again.
import { atMost, type Bench, duration, whole } from './harness/bench';
import { PATIENCE, Rig } from './harness/rig';
import { startUpMsOf } from './harness/start-up';

export async function objective(bench: Bench): Promise<void> {
  const nodes = bench.options.isSizeGiven ? bench.options.nodes : 1000;
  const objectives = [{ name: 'zones', survive: 'zone' }];
  const rig = await Rig.start({ ...bench.options, nodes, config: { objectives } });
  const { server, api } = rig;
  const query = { rule: 'objective-missed', workload: 'data/Deployment/huddled', details: false };
  const isMissed = async () => (await server.get<{ items: unknown[] }>('findings', query)).items.length > 0;
  try {
    await api.order({ do: 'usage', served: false });
    const { wallMs, cpuMs } = await rig.stretch('objective', async () => {
      await api.order({ do: 'shape', shape: 'oneZone', size: 2, rate: bench.options.rate });
      await server.until('the finding', isMissed, PATIENCE);
    });
    bench.report({
      name: `A zone objective at ${whole(nodes)} nodes: from a change to its finding`,
      ...atMost(wallMs, startUpMsOf(nodes), duration),
      baseline: `start-up, with the first check: ${duration(rig.startUpMs)}; ${duration(cpuMs)} of processor time`,
    });
  } finally {
    await rig.stop();
  }
}
