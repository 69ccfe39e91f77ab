import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../../test/support/scratch';
import { lockFolder } from '../src/database/folder-lock';

it.each([
  ['short', 'data'],
  ['too long for a socket', 'x'.repeat(200)],
])('admits one holder at a time to a folder whose path is %s', async (_, name) => {
  const folder = join(scratch(), name);
  mkdirSync(folder);
  const { unlock } = await lockFolder(folder);
  await expect(lockFolder(folder)).rejects.toThrow(`Another Bayplan process is using ${folder}`);
  await unlock();
  await (await lockFolder(folder)).unlock();
  expect(readdirSync(folder)).toEqual([]);
});

it('admits at most one of many that race', async () => {
  const folder = scratch();
  const results = await Promise.allSettled(Array.from({ length: 8 }, () => lockFolder(folder)));
  const unlocks = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value.unlock] : []));
  expect(unlocks.length).toBeLessThanOrEqual(1);
  await Promise.all(unlocks.map((unlock) => unlock()));
});
