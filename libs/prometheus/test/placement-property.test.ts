import { expect, it, onTestFinished } from 'vitest';
import { needs as asks } from '@bayplan/cluster/testing';
import { unbound } from '@bayplan/cluster';
import { fitOf } from '@bayplan/scheduler';
import { Dice } from '../../../test/support/dice';
import { MetricsStore } from '../../../test/support/metrics-store';
import { needs } from '../../../test/support/needs';
import { Story } from './story';

const [FIRST_SEED = 1, SEEDS = 40] = process.env['BAYPLAN_TEST_SEEDS']?.split(' ').map(Number) ?? [];
const TROUBLES = [{ unschedulable: true }, { ready: false }, { taints: [{ key: 'busy', effect: 'NoSchedule' }] }];

/** Pods live for any time. A node keeps each state for at least one scrape, which is what `certain` assumes. */
function randomStory(seed) {
  const dice = new Dice(seed);
  const story = new Story(`seed-${seed}`);
  const every = dice.pick([15, 30, 60]);
  const events = [];
  const later = (second, act) => events.push({ second, act });
  const some = (low, high) => low + dice.next() * (high - low);
  const { view } = story.recording;
  const zoneOf = (name) => ({ zone: name === 'a' || name === 'b' ? 'one' : 'two' });

  story.node('a', { cpu: '16', ...zoneOf('a') });
  for (const name of ['b', 'c', 'd'].slice(0, dice.int(1, 3))) {
    let second = dice.pick([-100, -100, -100, some(60, 300)]);
    for (; second < 400; second += some(every + 1, 300)) {
      const state = dice.maybe(0.6, () => dice.pick(TROUBLES));
      later(second, () => story.node(name, { ...zoneOf(name), ...state }));
    }
    const isReplaced = dice.next() < 0.1;
    later(500, () => {
      if (isReplaced && view.podsOn(name).size === 0) story.remove(name, 'Node');
      story.node(name, zoneOf(name));
    });
    dice.times(0, 3, (i) => {
      const [filler, start, spec] = [`${name}-${i}`, some(-50, 300), asks(dice.pick(['1950m', '2', '3950m']))];
      const ending = dice.pick(['remove', 'finish']);
      later(start, () => view.node(name) && story.filler(filler, name, spec));
      later(Math.min(480, start + dice.pick([some(0, 20), some(20, 400)])), () => {
        if (story.recording.pod(filler)) story[ending](filler);
      });
    });
  }

  const replicas = () => view.podsMatching('shop', { matchLabels: { app: 'app' } });
  const feasible = new Map();
  const place = (name) => {
    story.replica(name);
    const before = view.fork();
    before.remove(story.recording.pod(name));
    feasible.set(name, fitOf(before, unbound(story.recording.pod(name))).feasible());
  };
  let second = some(70, 200);
  dice.times(2, 5, (i) => {
    const [isEviction, which] = [i > 1 && dice.next() < 0.4, dice.next()];
    later((second += dice.pick([0.05, some(0, 10), some(0, 60)])), () => {
      if (isEviction) story.remove(replicas()[Math.floor(which * replicas().length)].name);
      else story.app(replicas().length + 1);
      place(`app-${dice.int(100, 999)}${i}`);
    });
  });
  if (dice.next() < 0.3) {
    later(second + some(0, 40), () => {
      const apart = replicas().find(({ node }) => node !== 'a');
      if (apart) story.app(replicas().length - 1).remove(apart.name);
    });
  }
  for (const event of events.sort((a, b) => a.second - b.second)) {
    story.at(event.second);
    event.act();
  }

  const gap = dice.maybe(0.2, () => some(60, 300)) ?? Infinity;
  const sees = (_, at) => at < gap || at > gap + 2 * every;
  const exporters = dice.times(1, 2, (i) => ({ every, phase: some(0, every), sees, target: { instance: `${i}` } }));
  return { story, feasible, series: exporters.flatMap((options) => story.series(options)) };
}

const nodesIn = (cause) => cause?.nodes.rows.map(({ node }) => node) ?? [];

needs('prometheus', 'promtool')('over random histories and scrape phases', () => {
  it('a reconstructed cause that is certain is one that was recorded, of the same nodes', async () => {
    const plays = Array.from({ length: SEEDS }, (_, i) => randomStory(FIRST_SEED + i));
    const store = await MetricsStore.start(plays.flatMap(({ series }) => series));
    onTestFinished(() => store.stop());
    const seen = { certain: 0, inferred: 0, only: 0 };
    for (const { story, feasible } of plays) {
      const { scraped } = story.scrapedAt(store.url);
      for (const rule of ['node-colocation', 'zone-colocation']) {
        const recorded = await story.causes({ past: story.recording }, rule);
        const rebuilt = await story.causes({ scraped }, rule);
        for (const cause of rebuilt?.causes.filter(({ reconstructed }) => reconstructed) ?? []) {
          seen[cause.certain ? 'certain' : 'inferred']++;
          if (!cause.certain) continue;
          const told = `${story.name}\nrecorded: ${recorded.message}\nreconstructed: ${rebuilt.message}`;
          const same = recorded.causes.find(({ code }) => code === cause.code);
          expect(nodesIn(same), told).toEqual(expect.arrayContaining(nodesIn(cause)));
          const only = /Only (\w+) was schedulable/.exec(cause.message)?.[1];
          if (!only) continue;
          expect([...feasible.values()], told).toContainEqual([only]);
          seen.only++;
        }
      }
    }
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(SEEDS / 30);
  });
});
