import { expect, it } from 'vitest';
import { alertsConfigSchema } from '@bayplan/api/alerts-config';
import { Dice } from '../../../test/support/dice';
import { DELIVERED, failure, finding, hook, World } from './world';

const [web, api] = [finding('web'), finding('api', 'critical', { namespace: 'pay' })];

function reload(world, changes) {
  world.config = { ...world.config, ...changes };
  world.alerting.reconfigure(alertsConfigSchema.parse(world.config), world.now);
}

it('says nothing to a receiver that is unchanged, or whose address was rotated', async () => {
  const world = await World.start({ receivers: [hook('ops'), hook('rotated')] });
  await world.hold(80, web);
  reload(world, {
    for: '5s',
    receivers: [hook('ops'), hook('rotated', { url: 'http://127.0.0.1:9/new' }), hook('new')],
  });
  await world.hold(80, web);
  for (const name of ['ops', 'rotated']) expect(world.heard(name)).toEqual(['70 new web critical']);
  expect(world.heard('new')).toEqual(['80 new web critical']);
});

it('sends what was queued at once to a mended address, and only once', async () => {
  const world = await World.start();
  world.answer = () => failure('retry', { retryAfterMs: 3_600_000 });
  await world.hold(80, web);
  world.answer = () => DELIVERED;
  reload(world, { receivers: [hook('ops', { url: 'http://127.0.0.1:9/mended' })] });
  await world.hold(80, web);
  expect(world.attempts.map(({ seconds, result }) => [seconds, result])).toEqual([
    [70, 'retry'],
    [80, 'delivered'],
  ]);
  expect(world.attempts[1].id).toBe(world.attempts[0].id);
});

it('does not repeat a message that was on its way', async () => {
  const world = await World.start();
  world.answer = () => (reload(world, { receivers: [hook('ops', { minSeverity: 'critical' })] }), DELIVERED);
  await world.hold(200, web);
  expect(world.heard()).toEqual(['70 new web critical']);
});

it('keeps what fired while the database was down', async () => {
  const world = await World.start();
  world.store.down = true;
  await world.hold(80, web);
  reload(world, { receivers: [hook('ops', { url: 'http://127.0.0.1:9/new' })] });
  world.store.down = false;
  await world.hold(2, web);
  expect(world.heard()).toEqual(['70 new web critical']);
});

it('gives up what was queued for a receiver that has gone', async () => {
  const world = await World.start();
  world.answer = () => failure();
  await world.hold(80, web);
  reload(world, { receivers: [] });
  await world.hold(80);
  expect(world.store.messages).toMatchObject([{ state: 'failed', error: expect.stringContaining('taken out') }]);
  expect([...world.store.alerts.values()]).toMatchObject([{ resolvedAt: expect.any(Number), told: [], taken: [] }]);
});

it('reads the labels of a new route before it writes a message', async () => {
  const world = await World.start();
  world.labels = { web: { team: 'shop' } };
  await world.hold(80, web, api);
  reload(world, { receivers: [hook('others', { exclude: { labels: { team: 'shop' } } })] });
  await world.alerting.announce(world.now);
  await world.hold(20, web, api);
  expect(world.heard('others')).toEqual(['80 new api critical']);
});

it.each([1, 2, 3, 4, 5, 6, 7, 8])('tells each receiver what a restart would (seed %i)', async (seed) => {
  const ROUTES = [
    {},
    { match: { namespaces: ['pay'] } },
    { exclude: { namespaces: ['pay'] } },
    { minSeverity: 'critical' },
  ];
  async function heardWith(change) {
    const dice = new Dice(seed);
    const world = await World.start({ for: '5s', groupWait: '2s' });
    for (let round = 0; round < 12; round++) {
      const holding = [web, api, finding('db', 'warning')].filter(() => dice.next() < 0.6);
      await world.hold(20, ...holding);
      const receivers = ['ops', 'a', 'b'].filter(() => dice.next() < 0.7).map((name) => hook(name, dice.pick(ROUTES)));
      await change(world, { receivers });
      await world.hold(20, ...holding);
    }
    return ['ops', 'a', 'b'].map((name) => world.heard(name));
  }
  const restarted = await heardWith((world, changes) => world.restart(changes));
  expect(restarted.flat().length).toBeGreaterThan(5);
  expect(await heardWith(reload)).toEqual(restarted);
});
