// The embedded database under the full rate of churn.
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, type Bench, duration, mebibytes, whole } from './harness/bench';
import { Rig } from './harness/rig';

export async function embedded(bench: Bench): Promise<void> {
  const [{ rate }, nodes] = [bench.options, bench.sized(1000)];
  const rig = await Rig.start({ ...bench.options, nodes, embedded: true });
  try {
    const backlogsMs: number[] = [];
    const { cpuMs, wallMs, residentBytes } = await rig.stretch('embedded', async () => {
      const over = rig.api.order({ do: 'churn', rate, changes: (1.5 * rate * bench.briefMs) / 1000 }).then(() => true);
      while (!(await Promise.race([over, sleep(500, false)]))) backlogsMs.push(await rig.backlogMs());
      await rig.caughtUp();
    });
    await rig.requireNothingLost();
    bench.report({
      name: `Embedded database, ${whole(nodes)} nodes, ${whole(rate)} changes a second for ${duration(wallMs)}: backlog at worst`,
      ...atMost(Math.max(...backlogsMs), 5000, duration),
      baseline: `${(cpuMs / wallMs).toFixed(2)} cores, ${mebibytes(residentBytes)}`,
    });
  } finally {
    await rig.stop();
  }
}
