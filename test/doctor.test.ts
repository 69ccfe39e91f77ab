import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '@bayplan/history';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MockApiServer, reply } from '../libs/sources/test/mock-api-server';
import { freePort, Postgres, query, Receiver, runBayplan, scratch } from './support';
import { needs } from './support/needs';

async function doctor(...args: string[]) {
  const { status, stdout, stderr } = await runBayplan(['doctor', '-o', 'json', ...args]);
  const checks = Object.fromEntries(
    JSON.parse(stdout).checks.map((check) => [check.name, `${check.status}: ${check.detail}`]),
  );
  return { status, checks, printed: stdout + stderr };
}

describe('bayplan doctor', () => {
  it('passes a sound setup with a warning for the missing metrics API, and creates nothing', async () => {
    const dataDir = join(scratch(), 'data');
    const { status, checks } = await doctor(
      '--kubeconfig',
      (await MockApiServer.start()).kubeconfig(),
      '--data-dir',
      dataDir,
    );
    expect(checks).toMatchObject({
      'API server': 'ok: answers, Kubernetes v1.34.0',
      'pods.metrics.k8s.io': expect.stringMatching(/^warning: .*metrics-server/),
      database: expect.stringMatching(/^ok: .*will be created/),
    });
    expect([status, existsSync(dataDir)]).toEqual([0, false]);
  });

  it('names every part that fails, quotes no secret, and notifies nobody', async () => {
    const mock = await MockApiServer.start();
    mock.intercept = (_request, response) => reply(response, 401);
    const receiver = await Receiver.start();
    onTestFinished(() => receiver.stop());
    const closed = `127.0.0.1:${await freePort()}`;
    const receivers = [
      { name: 'up', type: 'slack', url: `${receiver.url}/hunter2` },
      { name: 'down', type: 'slack', url: `http://${closed}/hunter2` },
    ];
    const config = join(scratch(), 'bayplan.yaml');
    writeFileSync(config, JSON.stringify({ alerts: { receivers } }));
    const { status, checks, printed } = await doctor(
      '--kubeconfig',
      mock.kubeconfig({ user: { token: 'hunter2' } }),
      '--config',
      config,
      '--database-url',
      `postgresql://me:hunter2@${closed}/bayplan`,
    );
    expect(checks).toMatchObject({
      credentials: expect.stringMatching(/^failed: .*401/),
      'receiver up': expect.stringMatching(/^ok/),
      'receiver down': `failed: cannot connect to ${closed} (ECONNREFUSED)`,
      database: expect.stringMatching(/^failed: .*ECONNREFUSED/),
    });
    expect([status, receiver.requests]).toEqual([1, []]);
    expect(printed).not.toContain('hunter2');
  });
});

needs('postgres')('bayplan doctor, on PostgreSQL', () => {
  it('tells an empty, a current and a newer database apart, and migrates none', async () => {
    const postgres = await Postgres.start();
    onTestFinished(() => postgres.stop());
    const url = await postgres.createDatabase();
    const check = async () => (await doctor('--database-url', url)).checks.database;
    expect(await check()).toMatch(/^ok: .*is empty/);
    expect(await query(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
    await (await openDatabase({ url })).close();
    expect(await check()).toMatch(/^ok: .*is up to date/);
    await query(
      url,
      "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', 'x', 'later', now())",
    );
    expect(await check()).toMatch(/^failed: .*newer Bayplan/);
  });
});
