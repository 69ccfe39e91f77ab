import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { explainPod } from '@bayplan/analysis/explain';
import { finish } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { MetricsStore, STORES } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { freePort } from '../../../test/support/ports';
import { Receiver } from '../../../test/support/receiver';
import { PrometheusError } from '../src';
import { CASES, ONLY_A } from './placement-cases';
import { Story } from './story';

const stories = Object.fromEntries(Object.entries(CASES).map(([name, { play }]) => [name, play(new Story(name))]));
const story = stories['nodes that were cordoned'];
const gistOf = ({ causes }) =>
  causes
    .map(({ code, certain, reconstructed }) => `${reconstructed ? '~' : ''}${code}${certain ? '' : '?'}`)
    .sort()
    .join(' ');

for (const kind of STORES) {
  needs(kind, 'promtool')(`causes from a real ${kind}`, () => {
    let store;
    beforeAll(async () => {
      const series = Object.entries(CASES).flatMap(([name, { scrape = (s) => s.series() }]) => scrape(stories[name]));
      store = await MetricsStore.start(series, kind);
    });
    afterAll(() => store?.stop());

    it.each(Object.keys(CASES))('%s', async (name) => {
      const { gives, says = 'Both replicas are on a.' } = CASES[name];
      const explained = await stories[name].causes(stories[name].scrapedAt(store.url));
      expect(gistOf(explained), explained.message).toEqual(gives);
      expect(explained.message).toMatch(says);
    });

    it('asks four queries for a binding, once, and none for one that was recorded', async () => {
      const { prometheus, scraped } = story.scrapedAt(store.url);
      expect(await story.causes({ scraped, past: story.recording })).toEqual(
        await story.causes({ past: story.recording }),
      );
      expect(prometheus.queries).toBe(0);
      await Promise.all([story.causes({ scraped }), story.causes({ scraped })]);
      await story.causes({ scraped });
      expect(prometheus.queries).toBe(4);
    });

    it("gives the nodes' states where their room costs too much to ask for", async () => {
      const { prometheus, scraped } = story.scrapedAt(store.url);
      const instant = prometheus.instant.bind(prometheus);
      prometheus.instant = async (query, ...rest) => {
        if (query.includes('allocatable')) throw new PrometheusError('too-large', 'Too many samples.');
        return instant(query, ...rest);
      };
      expect((await story.causes({ scraped })).message).toMatch(/b and c were cordoned.*too costly to tell/);
    });

    it("adds to a pod's explanation", async () => {
      const evidence = { view: story.recording.view, ...story.scrapedAt(store.url) };
      const work = await explainPod(evidence, { namespace: 'shop', name: 'app-1' }, DEFAULT_SCHEDULER_CONFIG);
      expect(finish(work).reconstructed).toEqual([ONLY_A, 'When it was bound, b and c were cordoned.']);
    });
  });
}

describe('a Prometheus that fails', () => {
  async function hanging() {
    const server = await Receiver.start();
    onTestFinished(() => server.stop());
    server.reply = 'hang';
    return server;
  }

  it("leaves what today's objects prove, and is then left alone for a while", async () => {
    const late = stories['a taint, a node that was not Ready, and one that came later'];
    const { prometheus, scraped } = late.scrapedAt(`http://127.0.0.1:${await freePort()}`);
    const [alone, explained] = [await late.causes({}), await late.causes({ scraped })];
    expect(gistOf(explained)).toBe(gistOf(alone));
    const note = 'The placement could not be reconstructed: Prometheus could not be reached.';
    expect(explained.message).toBe(`${alone.message} ${note}`);
    expect(explained.causes.at(-1).message).toContain(note);
    await late.causes({ scraped });
    expect(prometheus.queries).toBe(1);
  });

  it.each([undefined, 3_600_000])('is not waited for past the limit (renewed after %s ms)', async (renewedAfterMs) => {
    const { scraped } = story.scrapedAt((await hanging()).url, { patienceMs: 10, renewedAfterMs });
    onTestFinished(() => scraped.close());
    for (let i = 0; i < 2; i++) expect((await story.causes({ scraped })).message).toMatch(/did not answer in time\.$/);
  });

  it('is given up when the caller leaves, and asked again for the next', async () => {
    const server = await hanging();
    const { scraped } = story.scrapedAt(server.url);
    for (const requests of [1, 2]) {
      const left = new AbortController();
      const asked = story.causes({ scraped, signal: left.signal });
      await expect.poll(() => server.requests.length).toBe(requests);
      left.abort(new Error('left'));
      await expect(asked).rejects.toThrow('left');
    }
  });
});
