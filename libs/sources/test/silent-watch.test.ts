import { node, pod } from '@bayplan/cluster/testing';
import { describe, expect, it } from 'vitest';
import { liveSource } from '../src/live';
import { DESCRIPTORS, LISTED_KINDS } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { MockApiServer } from './mock-api-server';
import { FIRST_LISTS, QUICK, RecordingSink } from './recording-sink';

const SOON = { timeout: 40_000, interval: 10 };
const IMPATIENT = { watchSeconds: 1, watchSlackMs: 1000, probeTimeoutMs: 1000, probeIntervalMs: 300 };

async function watchLive(timing) {
  const mock = await MockApiServer.start(node('a'), pod('one'));
  const sink = RecordingSink.watching(await liveSource({ kubeconfig: mock.kubeconfig() }, { ...QUICK, ...timing }));
  await expect.poll(() => sink.status, SOON).toBe('live');
  // Of the ConfigMaps' two watches, the one that is behind.
  const count = (verb, plural) => {
    const ofKind = mock.requests.filter((request) => request.plural === plural);
    const watches = [...groupBy(ofKind, ({ query }) => query.fieldSelector ?? '').values()];
    return Math.min(...watches.map((requests) => requests.filter((request) => request.verb === verb).length));
  };
  return { mock, sink, count };
}

/** Watches of the resource open, and bring nothing. With `end` they do end on time. Gives the time when that began. */
function mute(mock, plural, how) {
  mock.intercept = (request, response) => {
    if (request.plural !== plural || !request.query.watch) return false;
    response.writeHead(200).flushHeaders();
    if (how === 'end') setTimeout(() => response.end(), request.query.timeoutSeconds * 1000);
    return true;
  };
  mock.breakWatches(plural, 'hang');
  return Date.now();
}

describe('a watch that opens and brings nothing', () => {
  // Each kind has a source of its own that watches every kind. All at once, they would miss their short timeouts.
  const batches = [...groupBy(LISTED_KINDS, (kind) => Math.floor(LISTED_KINDS.indexOf(kind) / 10)).values()];
  const cases = ['hang', 'end'].flatMap((how) => batches.map((kinds) => [how, kinds]));

  it.each(cases)('makes the cluster lost until it heals, where it does %s, for %j', async (how, kinds) => {
    const play = async (kind) => {
      const { plural } = DESCRIPTORS[kind];
      const { mock, sink, count } = await watchLive(IMPATIENT);
      // The first canary has been answered by the time of the second.
      await expect.poll(() => count('canary', plural), SOON).toBeGreaterThan(1);
      const lists = sink.listsOf(kind);
      mute(mock, plural, how);
      await expect.poll(() => sink.losses.join(), SOON).toContain(`cannot read ${plural}: their watch opens`);
      const [timesLive, watches] = [sink.timesLive, count('watch', plural)];
      await expect.poll(() => count('watch', plural), SOON).toBeGreaterThan(watches + 1);
      expect([sink.status, sink.timesLive], kind).toEqual(['lost', timesLive]);
      mock.put(pod('two'));
      mock.intercept = () => false;
      await expect.poll(() => [sink.status, sink.names('Pod')], SOON).toEqual(['live', ['one', 'two']]);
      expect(sink.listsOf(kind), kind).toBe(lists);
    };
    await Promise.all(kinds.map(play));
  });

  it('holds the last contact back, although probes are answered and other kinds change', async () => {
    const { mock, sink, count } = await watchLive({ watchSeconds: 1, watchSlackMs: 60_000 });
    const mutedAt = mute(mock, 'deployments', 'hang');
    const [contacts, watches] = [sink.contacts, count('watch', 'pods')];
    mock.put(pod('two'));
    await expect.poll(() => count('watch', 'pods') > watches + 1 && sink.contacts > contacts + 2, SOON).toBe(true);
    expect(sink.confirmedAt).toBeLessThanOrEqual(mutedAt);
  });

  it('is a warning for Events, which are no part of the state', async () => {
    const { mock, sink } = await watchLive(IMPATIENT);
    mute(mock, 'events', 'hang');
    await expect.poll(() => [...sink.warnings].join(), SOON).toContain('Cannot read events (their watch opens');
    mock.intercept = () => false;
    await expect.poll(() => [...sink.warnings].join(), SOON).not.toContain('events');
    expect(sink.losses.join()).not.toContain('events');
  });
});

it.each([true, false])('a quiet cluster stays live and current, with canaries answered: %s', async (answersCanary) => {
  const mock = await MockApiServer.start(node('a'));
  mock.intercept = ({ verb }, response) => verb === 'canary' && !answersCanary && response.end();
  const timing = { ...QUICK, watchSeconds: 1, watchSlackMs: 30_000 };
  const sink = RecordingSink.watching(await liveSource({ kubeconfig: mock.kubeconfig() }, timing));
  await expect.poll(() => sink.status, SOON).toBe('live');
  const liveAt = Date.now();
  await expect.poll(() => sink.confirmedAt, SOON).toBeGreaterThan(liveAt + 1500);
  expect([sink.losses, sink.lists.length]).toEqual([[], FIRST_LISTS]);
});
