import { randomBytes } from 'node:crypto';
import { chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { node } from '@bayplan/cluster/testing';
import { ControlPlane, Postgres, query } from './support';
import { additions, addNode, serve, smallDisk, statusOf, WITH_FAULTS } from './support/drills';
import { needs } from './support/needs';

const NOBODY = 65_534;
const CANNOT_MOUNT = 'this user may not mount a tmpfs';

/** Labels that do not compress, so that a few nodes outgrow the room that the database's files have left. */
function bulky(name) {
  const object = node(name);
  for (let i = 0; i < 1000; i++) object.metadata.labels[`bulk-${i}`] = randomBytes(30).toString('hex');
  return object;
}

needs('kube-apiserver', 'postgres')('a disk that fills', () => {
  let plane, postgres;
  beforeAll(async () => {
    [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
  });
  afterAll(() => Promise.all([plane?.stop(), postgres?.stop()]));

  async function expectToRideOut(prefix, disk, options, whileFull?) {
    let server = await serve({ kubeconfig: plane.kubeconfig, ...options });
    const names = [`${prefix}-before`];
    await addNode(plane, server, names[0]);
    await server.recorded();
    const before = (await server.cluster()).recordedThrough;

    disk.fill();
    await server.until('a write to fail', async () => {
      names.push(`${prefix}-${names.length}`);
      await plane.create(bulky(names.at(-1)));
      return (await server.metric('bayplan_history_errors_total')) > 0;
    });
    await expect.poll(() => server.log).toMatch(/Cannot record changes: .*(no space left|disk is full)/i);
    names.push(`${prefix}-meanwhile`);
    await addNode(plane, server, names.at(-1));
    expect((await server.cluster()).warnings.join()).toMatch(/no space left|disk is full/i);
    for (const route of ['findings', '/healthz', '/readyz']) expect(await statusOf(server, route)).toBe(200);
    await whileFull?.(server);

    disk.free();
    await server.recorded();
    await expect.poll(() => server.log).toContain('Can record changes again');
    await server.kill();
    server = await serve(server.options);
    expect(await additions(server, prefix)).toMatchObject(names.map((name) => ({ node: name, inferred: false })));
    const then = await server.all('nodes', { at: before });
    expect(then.filter(({ name }) => name.startsWith(prefix))).toMatchObject([{ name: names[0] }]);
  }

  it('loses nothing of the embedded database, which records again once there is room', async ({ skip }) => {
    const disk = smallDisk('96m') ?? skip(CANNOT_MOUNT);
    await expectToRideOut(
      'embedded',
      disk,
      { dataDir: join(disk.folder, 'data'), env: WITH_FAULTS },
      async (server) => {
        await expect.poll(() => server.log).toMatch(/Cannot reach the embedded database .*No space left/);
      },
    );
  });

  it('loses nothing on PostgreSQL, which records again once there is room', async ({ skip }) => {
    const disk = smallDisk('32m') ?? skip(CANNOT_MOUNT);
    const tables = join(disk.folder, 'tables');
    mkdirSync(tables);
    chownSync(tables, NOBODY, NOBODY);
    await query(postgres.url(), `CREATE TABLESPACE small LOCATION '${tables}'`);
    await query(postgres.url(), 'CREATE DATABASE cramped TABLESPACE small');
    await expectToRideOut('server', disk, { databaseUrl: postgres.url('cramped') }, async (server) => {
      expect(await statusOf(server, 'events')).toBe(200);
    });
  });
});
