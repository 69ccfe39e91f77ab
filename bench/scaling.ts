// The large cluster beside one of a tenth its size: start-up, memory, and processor time for a change.
import { atMost, type Bench, duration, mebibytes, times, whole } from './harness/bench';
import { Rig } from './harness/rig';

async function measure(bench: Bench, rig: Rig) {
  const { rate } = bench.options;
  const { peakBytes } = await rig.probe('read');
  const play = (changes: number) => rig.api.order({ do: 'churn', rate, changes }).then(() => rig.caughtUp());
  // Reading usage costs by the interval, and not by the change.
  await rig.api.order({ do: 'usage', served: false });
  // The compiler has not seen this code run yet.
  await play(2 * rate);
  const changes = (rate * bench.briefMs) / 1000;
  const { cpuMs } = await rig.stretch('cost', () => play(changes));
  await rig.api.order({ do: 'usage', served: true });
  return { startUpMs: rig.startUpMs, peakBytes, changeMicros: (1000 * cpuMs) / changes };
}

export async function scaling(bench: Bench): Promise<void> {
  const [few, many] = [bench.sized(500), bench.options.nodes];
  const rig = await Rig.start({ ...bench.options, nodes: few });
  const small = await measure(bench, rig).finally(() => rig.stop());
  const large = await measure(bench, await bench.large());
  const compare = (name: string, field: keyof typeof small, most: number, unit: (value: number) => string) =>
    bench.report({
      name: `${name}, ${whole(many)} nodes against ${whole(few)}`,
      ...atMost(large[field] / small[field], most, times),
      baseline: `${unit(large[field])} against ${unit(small[field])}`,
    });
  compare('Time to live', 'startUpMs', 12, duration);
  compare('Peak memory at start-up', 'peakBytes', 12, mebibytes);
  compare('Processor time for a change', 'changeMicros', 2, (micros) => `${whole(micros)} µs`);
}
