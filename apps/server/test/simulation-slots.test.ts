import { Registry } from 'prom-client';
import { expect, it } from 'vitest';
import { runInSlices } from '@bayplan/slices';
import { SimulationSlots } from '../src/simulations/simulation-slots';

function* endless() {
  for (;;) yield;
}

it('refuses a fourth simulation at once, and has room again when clients leave', async () => {
  const slots = new SimulationSlots(new Registry());
  const clients = new AbortController();
  const running = Promise.allSettled([1, 2, 3].map(() => slots.run(() => runInSlices(endless(), clients.signal))));
  await expect(slots.run(async () => 'ran')).rejects.toMatchObject({ status: 429 });
  clients.abort();
  await running;
  await expect(slots.run(async () => 'ran')).resolves.toBe('ran');
});
