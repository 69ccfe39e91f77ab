import { expect, it, onTestFinished } from 'vitest';
import { configSchema } from '@bayplan/api/config';
import { Receiver } from '../../../test/support/receiver';
import { loadConfig } from '../src/config-file';
import { openEachPrometheus, openPrometheus } from '../src/prometheus-options';

const live = (...names) => names.map((name) => ({ name, source: { origin: 'cluster' } }));

it('gives a cluster the general settings, unless it has a URL of its own, and never two ways of signing in', async () => {
  const store = await Receiver.start();
  onTestFinished(() => store.stop());
  store.reply = { status: 200, body: '{"data":{"result":[]}}' };
  const config = configSchema.parse({
    prometheus: { bearerToken: 'general', headers: { tenant: 'all' } },
    clusters: [
      { name: 'a', prometheus: { labels: { cluster: 'a' } } },
      { name: 'b', prometheus: { username: 'u', password: 'p', headers: { tenant: 'b' } } },
      { name: 'c', prometheus: { url: `${store.url}/own` } },
    ],
  });
  const clients = await openEachPrometheus(config, live('a', 'b', 'c'), { prometheusUrl: store.url });
  for (const client of clients.values()) await client.instant(client.selector('up'), 0);
  expect(
    store.requests.map(({ path, headers, body }) => [
      path,
      headers.authorization,
      headers.tenant,
      new URLSearchParams(body).get('query'),
    ]),
  ).toEqual([
    ['/api/v1/query', 'Bearer general', 'all', 'up{cluster="a"}'],
    ['/api/v1/query', `Basic ${btoa('u:p')}`, 'b', 'up{}'],
    ['/own/api/v1/query', undefined, undefined, 'up{}'],
  ]);
});

it('refuses two clusters that would read the same series, and gives the demo none', async () => {
  const config = configSchema.parse({ prometheus: { url: 'http://127.0.0.1:1' } });
  await expect(openEachPrometheus(config, live('a', 'b'), {})).rejects.toThrow('"a" and "b" would read the same');
  expect(await openPrometheus(config, { name: 'demo', origin: 'demo' }, {})).toBeUndefined();
  const demo = [{ name: 'demo', source: { origin: 'demo' } }];
  await expect(openEachPrometheus(config, demo, { prometheusUrl: config.prometheus.url })).rejects.toThrow('the demo');
});

it('quotes no secret of a bad setting', async () => {
  const flag = openPrometheus(
    configSchema.parse({}),
    { name: 'a', origin: 'file' },
    { prometheusUrl: 'me:hunter2@host' },
  );
  await expect(flag).rejects.toThrow(/^--prometheus-url must be an http or https URL, such as [^@]*$/);
  const env = { BAYPLAN_PROMETHEUS_BEARER_TOKEN: 'Bearer hunter2', BAYPLAN_PROMETHEUS_LABELS: '{cluster: 1}' };
  const { message } = await loadConfig(undefined, env).catch((error) => error);
  expect(message).toMatch(/LABELS.cluster: Expected text.*\n.*TOKEN: Expected the token alone/);
  expect(message).not.toContain('hunter2');
});
