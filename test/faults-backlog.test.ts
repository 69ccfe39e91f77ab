import { expect, it, onTestFinished } from 'vitest';
import { SyntheticApi } from '../bench/synthetic';
import { Postgres } from './support';
import { serve } from './support/drills';
import { needs } from './support/needs';

const MAX_WAITING = 100_000;
const HEAP_LIMIT_MB = 256;

// No real API server makes this many changes in the time of a test.
needs('postgres')('more changes than can wait for the database', () => {
  it('are dropped within a fixed heap, and leave a gap', { timeout: 900_000 }, async () => {
    const [api, postgres] = await Promise.all([SyntheticApi.start(10), Postgres.start()]);
    onTestFinished(async () => void (await Promise.all([api.stop(), postgres.stop()])));
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_LIMIT_MB}` };
    const server = await serve({ kubeconfig: api.kubeconfig, databaseUrl: postgres.url(), env });
    const before = (await server.cluster()).recordedThrough;
    const names = async (query?) => (await server.all('pods', query)).map(({ name }) => name);
    const podsBefore = await names();

    await postgres.stop('immediate');
    while ((await server.metric('bayplan_history_overflows_total')) < 4) {
      const { changes } = await api.order({ do: 'churn', rate: 50_000, changes: 5050 });
      await server.until('the changes', async () => (await server.metric('bayplan_changes_total')) >= changes);
      expect(await server.metric('bayplan_history_waiting_entries')).toBeLessThanOrEqual(MAX_WAITING);
    }
    await expect.poll(() => server.log).toContain('were dropped');

    await postgres.restart();
    await server.recorded({ timeoutMs: 300_000 });
    const { gaps } = await server.until('the history', () => server.get('timeline'));
    expect(gaps).toMatchObject([{ reason: 'the database was unreachable or too slow', to: expect.any(String) }]);
    expect(await names({ at: before })).toEqual(podsBefore);
    expect(await names({ at: (await server.cluster()).recordedThrough })).toEqual(await names());
  });
});
