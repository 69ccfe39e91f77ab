import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runProgram, scratch } from './support';

it('fails the drift check, naming just what no migration makes', async () => {
  const copy = scratch();
  cpSync('prisma', copy, { recursive: true });
  appendFileSync(join(copy, 'schema/clusters.prisma'), 'model Forgotten {\n  id Int @id\n}\n');
  const { status, stderr } = await runProgram(process.execPath, ['scripts/check-drift.mjs', copy]);
  expect(status).toBe(1);
  expect(stderr.match(/^(CREATE|ALTER|DROP) .*/gm)).toEqual(['CREATE TABLE "Forgotten" (']);
});
