import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { MetricsStore, samplesOf, STORES } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { outputOf } from '../../../test/support/processes';
import { Receiver } from '../../../test/support/receiver';
import { scratch } from '../../../test/support/scratch';
import { toolPath } from '../../../test/support/tools';
import { until } from '../../../test/support/until';
import { Prometheus } from '../src';

const END = Math.floor(Date.now() / 3_600_000 - 1) * 3_600_000;
const ODD = ['a.c', 'a"} or up{x="', 'back\\slash|(', 'é'];
const up = (labels, value) => ({ name: 'up', labels, samples: samplesOf(END - 600_000, END, value) });
const SERIES = [
  up({ cluster: 'one', pod: 'abc' }, 1),
  up({ cluster: 'two', pod: 'abc' }, 2),
  ...ODD.map((pod, i) => up({ cluster: 'one', pod }, 10 + i)),
];
const failure = (promise) =>
  promise.then(
    () => ({ fault: 'none' }),
    (error) => error,
  );

for (const kind of STORES) {
  needs(
    kind,
    'promtool',
    'openssl',
  )(`the client of a real ${kind}`, () => {
    let store;
    beforeAll(async () => void (store = await MetricsStore.start(SERIES, kind)));
    afterAll(() => store?.stop());

    it("reads only its cluster's series, and takes any label value as text", async () => {
      const client = new Prometheus({ url: store.url, labels: { cluster: 'one' } });
      const values = async (pod) =>
        (await client.instant(client.selector('up', { pod }), END)).map(({ value }) => value).sort((a, b) => a - b);
      expect(await values('abc')).toEqual([1]);
      for (const [i, pod] of ODD.entries()) expect(await values(pod)).toEqual([10 + i]);
      expect(await values(ODD)).toEqual([10, 11, 12, 13]);
      expect(await values({ not: ODD })).toEqual([1]);
      const range = { from: END - 120_000, to: END, stepMs: 60_000 };
      expect(await client.range(`sum(${client.selector('up', { pod: 'abc' })})`, range)).toEqual([
        { labels: {}, times: [END - 120_000, END - 60_000, END], values: [1, 1, 1] },
      ]);
    });

    it('tells a query that is too large from one that is wrong', async () => {
      const client = new Prometheus({ url: store.url });
      const range = { from: END - 40_000_000, to: END, stepMs: 1000 };
      expect(await failure(client.range('up', range))).toMatchObject({ fault: 'too-large' });
      expect(await failure(client.instant('up{', END))).toMatchObject({ fault: 'refused' });
      const small = new Prometheus({ url: store.url }, { maxAnswerBytes: 100 });
      expect(await failure(small.instant('up', END))).toMatchObject({ fault: 'too-large' });
    });

    if (kind !== 'victoria-metrics') return;
    it('goes through a prefix, a private authority and a password', async () => {
      const [caFile, key] = ['cert.pem', 'key.pem'].map((name) => join(scratch(), name));
      const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=store -addext subjectAltName=IP:127.0.0.1';
      await outputOf(toolPath('openssl'), [...request.split(' '), '-keyout', key, '-out', caFile]);
      const tls = ['-tls', `-tlsCertFile=${caFile}`, `-tlsKeyFile=${key}`];
      await store.restart(...tls, '-http.pathPrefix=/select', '-httpAuth.username=me', '-httpAuth.password=p@ss');
      const address = `127.0.0.1:${store.port}/select/`;
      const ask = (settings) => new Prometheus({ url: `https://${address}`, ...settings }).instant('count(up)', END);
      expect(await ask({ caFile, username: 'me', password: 'p@ss' })).toMatchObject([{ value: 6 }]);
      expect(await ask({ caFile, url: `https://me:p%40ss@${address}` })).toMatchObject([{ value: 6 }]);
      await expect(ask({ caFile, username: 'me', password: 'other' })).rejects.toThrow('401');
      await expect(ask({})).rejects.toThrow('The certificate was not accepted');
      await expect(ask({ caFile: key })).rejects.toThrow('holds no PEM certificate');
    });
  });
}

describe('the client, when things go wrong', () => {
  const answer = (fields) => JSON.stringify({ status: 'success', data: { result: [] }, ...fields });
  async function mock(reply = { status: 200, body: answer() }) {
    const server = await Receiver.start();
    onTestFinished(() => server.stop());
    return Object.assign(server, { reply });
  }

  it.each([
    ['partial', 200, answer({ warnings: ['no store at hunter2'] })],
    ['partial', 200, answer({ isPartial: true })],
    ['none', 200, answer({ warnings: ['PromQL info: metric might not be a counter'] })],
    ['none', 200, answer({ warnings: ['No StoreAPIs matched for this query'] })],
    ['refused', 200, '<html>Sign in, hunter2</html>'],
    ['refused', 200, answer({ data: { result: [{ metric: {}, values: [7] }] } })],
    ['refused', 401, 'hunter2'],
    ['refused', 400, JSON.stringify({ error: `hunter2 tenant-secret ${btoa('me:hunter2')} in-query` })],
    ['refused', 422, JSON.stringify({ error: `query=${JSON.stringify('up{pod="timeout-in-query"}')}: bad` })],
    ['too-large', 422, JSON.stringify({ error: 'the query hit a limit (err-mimir-max-series-per-query)' })],
    ['unavailable', 429, JSON.stringify({ error: 'rate exceeded' })],
    ['unavailable', 502, 'hunter2'],
  ])('is %s after %i %s, and quotes no credential', async (fault, status, body) => {
    const { url } = await mock({ status, body });
    const settings = { url: `${url.replace('//', '//me:hunter2@')}?key=in-query`, headers: { A: 'tenant-secret' } };
    const client = new Prometheus(settings);
    const error = await failure(client.instant('up', END));
    expect(error.fault).toBe(fault);
    expect(inspect([error, client])).not.toMatch(/hunter2|tenant-secret|bWU6|in-query/);
  });

  it('follows no redirect', async () => {
    const elsewhere = await mock();
    const { url } = await mock({ status: 307, headers: { location: elsewhere.url } });
    await expect(new Prometheus({ url, bearerToken: 't' }).instant('up', END)).rejects.toThrow('follows no redirect');
    expect(elsewhere.requests).toEqual([]);
  });

  it('sends the token that is in the file now, through the proxy, and asks for a whole answer', async () => {
    const [proxy, target, bearerTokenFile] = [await mock(), await mock(), join(scratch(), 'token')];
    const client = new Prometheus({ url: target.url, proxyUrl: proxy.url, bearerTokenFile, headers: { 'X-Org': 'a' } });
    await expect(client.instant('up', END)).rejects.toThrow('prometheus.bearerTokenFile names (ENOENT)');
    for (const token of ['first', 'second']) {
      writeFileSync(bearerTokenFile, `${token}\n`);
      await client.instant('up', END);
      expect(proxy.requests.at(-1)).toMatchObject({
        path: `${target.url}/api/v1/query`,
        headers: { authorization: `Bearer ${token}`, 'x-org': 'a' },
        body: expect.stringContaining('partial_response=false'),
      });
    }
  });

  it('has two queries under way at most, and gives them up when told or when they take too long', async () => {
    const [server, stop] = [await mock('hang'), new AbortController()];
    const client = new Prometheus({ url: server.url });
    const all = Promise.all([1, 2, 3, 4].map(() => failure(client.instant('up', END, stop.signal))));
    await until('two queries', () => server.requests.length >= 2);
    stop.abort('enough');
    expect([await all, client.queries]).toEqual([Array(4).fill('enough'), 2]);
    await expect(new Prometheus({ url: server.url }, { timeoutMs: 50 }).instant('up', END)).rejects.toThrow('within');
  });
});
