import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { finding, hook, World } from './world';

// Unless a test says otherwise, `for` is 60 s and `groupWait` 10 s.
const [critical, warning, info] = ['critical', 'warning', 'info'].map((severity) => finding('web', severity));
const many = (count, options) => Array.from({ length: count }, (_, i) => finding(`app-${i}`, 'warning', options));
const sizes = (world) => world.bodies().map(({ data }) => data.alerts.length);

describe('an alert', () => {
  it('fires once with a fresh cause, and resolves once', async () => {
    const world = await World.start();
    await world.hold(600, critical);
    await world.hold(600);
    expect(world.heard()).toEqual(['70 new web critical', '670 resolved web critical']);
    expect(world.bodies()[0]).toMatchObject({
      type: 'alert.firing',
      data: { alerts: [{ id: critical.id, cluster: 'prod', causes: [{ message: 'Checked at 70.' }] }] },
    });
    const [stored] = world.store.alerts.values();
    expect(stored.history.map(({ type }) => type)).toEqual(['pending', 'fired', 'resolved']);
  });

  it('is not told again when a new version words it differently', async () => {
    const world = await World.start();
    await world.hold(100, { ...critical, summary: 'It asks for 1500m.' });
    await world.restart();
    await world.hold(600, { ...critical, summary: 'It asks for 1.5 cores.' });
    expect(world.heard()).toEqual(['70 new web critical']);
    const [stored] = world.store.alerts.values();
    expect(stored.finding.summary).toBe('It asks for 1.5 cores.');
  });

  it.each([
    ['short-of-replicas:shop:Rollout:web', 'stuck-rollout:shop:Rollout:web'],
    ['node-colocation:shop:ReplicaSet:web-7f9c', 'node-colocation:shop:Rollout:web'],
  ])('is not told again when %s becomes %s, unless it gets worse', async (...ids) => {
    const [before, after] = ids.map((id) => {
      const [rule, namespace, kind, name] = id.split(':');
      return { ...warning, id, rule, workload: { namespace, kind, name } };
    });
    const world = await World.start();
    await world.hold(100, before);
    await world.restart();
    await world.hold(600, after);
    expect(world.heard()).toEqual([`70 new ${before.workload.name} warning`]);
    await world.hold(100, { ...after, severity: 'critical' });
    expect(world.heard().join()).toContain('new web critical');
  });

  it('leaves no trace of a finding that comes and goes', async () => {
    const world = await World.start();
    for (let i = 0; i < 5; i++) {
      await world.hold(59, critical);
      await world.hold(1);
    }
    expect(world.heard()).toEqual([]);
    expect(world.store.alerts.size).toBe(0);
  });

  it('stays firing through lapses, even one that ends while its resolution waits', async () => {
    const world = await World.start();
    await world.hold(100, critical);
    await world.hold(59);
    await world.hold(100, critical);
    await world.hold(65);
    await world.hold(200, critical);
    expect(world.heard()).toEqual(['70 new web critical']);
  });

  it('is told again when it gets worse for long enough, and never for a severity already told', async () => {
    const world = await World.start();
    await world.hold(100, warning);
    await world.hold(30, critical);
    await world.hold(70, warning);
    await world.hold(100, critical);
    await world.hold(100, warning);
    await world.hold(100, critical);
    expect(world.heard()).toEqual(['70 new web warning', '270 worse web critical']);
  });

  it("counts `for` at each receiver's own severity, and resolves only to those that heard it", async () => {
    const receivers = [hook('ops'), hook('pager', { minSeverity: 'critical' }), hook('all', { minSeverity: 'info' })];
    const world = await World.start({ receivers });
    await world.hold(100, info);
    await world.hold(100, warning);
    await world.hold(50, critical);
    await world.hold(100, info);
    await world.hold(100);
    expect(world.heard('all')).toEqual(['70 new web info', '170 worse web warning', '420 resolved web warning']);
    expect(world.heard('ops')).toEqual(['170 new web warning', '320 resolved web warning']);
    expect(world.heard('pager')).toEqual([]);
  });

  it('reminds a receiver that asks for it', async () => {
    const world = await World.start({ receivers: [hook('ops', { remindAfter: '5m' }), hook('quiet')] });
    await world.hold(700, critical);
    expect(world.heard()).toEqual(['70 new web critical', '380 reminder web critical', '690 reminder web critical']);
    expect(world.heard('quiet')).toEqual(['70 new web critical']);
  });

  it('is kept, with its causes, where there is no receiver', async () => {
    const world = await World.start({ receivers: [] });
    await world.hold(100, critical, finding('other', 'info'));
    expect([...world.store.alerts.values()]).toMatchObject([
      { firedAt: world.now - 40_000, finding: { detailed: true } },
    ]);
  });
});

describe('holding back', () => {
  it('says nothing of a rollout that ends well', async () => {
    const world = await World.start();
    world.rollingOut = true;
    await world.hold(300, critical);
    world.rollingOut = false;
    await world.hold(5, critical);
    await world.hold(100);
    expect(world.heard()).toEqual([]);
  });

  it('fires after rolloutHold, whether on one endless rollout or on many', async () => {
    const endless = await World.start();
    endless.rollingOut = true;
    await endless.hold(700, critical);
    expect(endless.heard()).toEqual(['610 new web critical']);

    const repeated = await World.start();
    for (let i = 0; i < 30; i++) {
      repeated.rollingOut = i % 2 === 0;
      await repeated.hold(25, critical);
    }
    expect(repeated.heard()).toEqual(['645 new web critical']);
  });

  it('does not resolve because a rollout hid the finding', async () => {
    const world = await World.start();
    await world.hold(100, critical);
    world.rollingOut = true;
    await world.hold(300);
    world.rollingOut = false;
    await world.hold(300, critical);
    expect(world.heard()).toEqual(['70 new web critical']);
  });

  it.each(['short-of-replicas', 'nodes-ineligible'])('stays open while %s', async (hold) => {
    const world = await World.start();
    await world.hold(100, critical);
    world.keptOpen = hold;
    await world.hold(1900, info);
    expect([...world.store.alerts.values()]).toMatchObject([{ hold }]);
    world.keptOpen = undefined;
    await world.hold(100);
    expect(world.heard()).toEqual(['70 new web critical', '2070 resolved web critical']);
  });
});

describe('a cluster that is lost', () => {
  it('is an alert, and its time counts toward no resolution', async () => {
    const world = await World.start();
    await world.hold(100, critical);
    await world.hold(50);
    world.state = 'stale';
    await world.hold(350);
    world.state = 'live';
    await world.hold(100);
    expect(world.heard()).toEqual([
      '70 new web critical',
      '220 new cluster-stale warning',
      '570 resolved web critical',
      '570 resolved cluster-stale warning',
    ]);
  });

  it('resolves nothing in the seconds before the loss is noticed', async () => {
    const world = await World.start({ groupWait: '0s' });
    await world.hold(100, critical);
    await world.hold(55);
    world.hungAt = world.now;
    await world.hold(15);
    expect(world.heard()).toEqual(['60 new web critical']);
  });
});

describe('grouping', () => {
  it('gives findings on one workload one message, and each workload its own', async () => {
    const world = await World.start();
    const other = finding('api');
    await world.hold(8, other);
    await world.hold(5, other, critical);
    await world.hold(100, other, critical, finding('web', 'warning', { rule: 'spread-violated' }));
    expect(world.heard()).toEqual(['70 new api critical', '78 new web critical, new web warning']);
  });

  it('makes one digest of the first sync', async () => {
    const world = await World.start({}, many(2));
    await world.hold(200, ...many(2));
    expect(sizes(world)).toEqual([2]);
  });

  it('makes one digest of a zone that is lost node by node, and one of its return', async () => {
    const world = await World.start();
    const lost = many(45, { rule: 'replicas-lost' });
    for (let count = 3; count <= 45; count += 3) await world.hold(1, ...lost.slice(0, count));
    await world.hold(200, ...lost);
    await world.hold(200);
    expect(sizes(world)).toEqual([45, 45]);
  });

  it('details only the worst of thousands, and tells a webhook of every one', async () => {
    const findings = [finding('worst'), ...many(3000)];
    const receivers = [hook('ops'), { name: 'chat', type: 'slack', url: 'http://127.0.0.1:9/' }];
    const world = await World.start({ for: '1s', groupWait: '1s', receivers }, findings);
    await world.hold(5, ...findings);
    expect(new Set(world.detailed).size).toBe(20);
    expect(world.bodies()[0].data.alerts[0]).toMatchObject({ workload: { name: 'worst' }, detailed: true });
    expect(sizes(world).reduce((sum, size) => sum + size)).toBe(3001);
    expect(Math.max(...world.attempts.map(({ text }) => text.length))).toBeLessThan(600_000);
    expect(world.bodies('chat')).toMatchObject([
      { text: '🔴 3,001 alerts firing in prod: 1 critical, 3,000 warning.' },
    ]);
  });
});

describe('routing and silences', () => {
  it.each([
    [{ match: { clusters: ['pro*'] } }, ['web', 'db', 'etl']],
    [{ match: { clusters: ['staging'] } }, []],
    [{ match: { namespaces: ['team-*-prod', 'shop'] } }, ['web', 'db']],
    [{ match: { namespaces: ['sho', 'shop*shop', '*x*'] } }, []],
    [{ match: { rules: ['unschedulable'] } }, ['etl']],
    [{ match: { labels: { team: 'data' }, namespaces: ['team-*'] } }, ['db']],
    [{ match: { labels: { team: '*' } }, exclude: { rules: ['unschedulable'] } }, ['db']],
    [{ match: { labels: { constructor: '*' } } }, []],
    [{ minSeverity: 'critical' }, ['web']],
  ])('%j takes %j', async (routing, names) => {
    const world = await World.start({ receivers: [hook('ops', routing)] });
    world.labels = { db: { team: 'data' }, etl: { team: 'data' } };
    const db = finding('db', 'warning', { namespace: 'team-a-prod' });
    await world.hold(100, critical, db, finding('etl', 'warning', { namespace: 'jobs', rule: 'unschedulable' }));
    expect(world.bodies().map(({ data }) => data.alerts[0].workload.name)).toEqual(names);
  });

  it('tells of a silenced alert when the silence ends, and of no other later than usual', async () => {
    const world = await World.start();
    await world.hold(69, critical, finding('api'));
    await world.tick();
    world.silence({ workload: 'shop/Deployment/web' }, 131);
    await world.hold(300, critical, finding('api'));
    expect(world.heard()).toEqual(['70 new api critical', '200 new web critical']);
  });

  it('resolves under a silence to those that heard it fire, and to no others', async () => {
    const world = await World.start();
    await world.hold(100, critical);
    world.silence({}, 1000);
    await world.hold(100, critical, finding('api'));
    await world.hold(1000);
    expect(world.heard()).toEqual(['70 new web critical', '270 resolved web critical']);
  });
});

describe('through faults', () => {
  it('repeats nothing and forgets nothing over restarts', async () => {
    const world = await World.start();
    for (const [seconds, ...findings] of [[30, critical], [35, critical], [35, critical], [100, critical], [100]]) {
      await world.restart();
      await world.hold(seconds, ...findings);
    }
    expect(world.heard()).toEqual(['70 new web critical', '270 resolved web critical']);
  });

  it('closes an alert whose receiver was removed, and tells a new receiver what is open', async () => {
    const world = await World.start();
    await world.hold(100, critical);
    await world.restart({ receivers: [hook('new')] });
    await world.hold(100, critical);
    await world.hold(100);
    expect(world.heard('new')).toEqual(['100 new web critical', '270 resolved web critical']);
    expect(world.alerting.alerts()).toEqual([]);
  });

  it('keeps what happened while the database was down', async () => {
    const world = await World.start();
    world.store.down = true;
    await world.hold(100, critical);
    await world.hold(100);
    expect(world.heard()).toEqual([]);
    world.store.down = false;
    await world.hold(1);
    expect(world.heard()).toEqual(['70 new web critical', '170 resolved web critical']);
  });

  it('never tells a receiver the same thing twice, and in the end resolves all that it told', async () => {
    const spell = fc.record({
      seconds: fc.integer({ min: 1, max: 12 }),
      severities: fc.array(fc.constantFrom(undefined, 'info', 'warning', 'critical'), { minLength: 5, maxLength: 5 }),
      state: fc.constantFrom('live', 'live', 'live', 'stale', 'syncing'),
      rollingOut: fc.boolean(),
      keptOpen: fc.constantFrom(undefined, undefined, 'short-of-replicas'),
      event: fc.constantFrom(undefined, undefined, 'restart', 'silence', 'outage'),
    });
    const order = [undefined, 'info', 'warning', 'critical'];
    let told = 0;
    const property = fc.asyncProperty(fc.array(spell, { minLength: 10, maxLength: 30 }), async (spells) => {
      const receivers = order.slice(1).map((minSeverity) => hook(minSeverity, { minSeverity }));
      const world = await World.start({ for: '4s', groupWait: '2s', rolloutHold: '10s', receivers });
      for (const { seconds, severities, event, ...conditions } of spells) {
        Object.assign(world, conditions);
        world.store.down = false;
        if (event === 'restart') await world.restart();
        if (event === 'silence') world.silence({}, 8);
        world.store.down = event === 'outage';
        await world.hold(
          seconds,
          ...severities.flatMap((severity, i) => (severity ? finding(`app-${i}`, severity) : [])),
        );
      }
      Object.assign(world, { state: 'live', rollingOut: false, keptOpen: undefined });
      world.store.down = false;
      await world.hold(40);

      for (const { name } of receivers) {
        const standing = new Map();
        for (const { id, reason, severity } of world.bodies(name).flatMap(({ data }) => data.alerts)) {
          told++;
          expect(standing.has(id)).toBe(reason !== 'new');
          expect(order.indexOf(severity)).toBeGreaterThanOrEqual(order.indexOf(name));
          expect(order.indexOf(severity) > order.indexOf(standing.get(id))).toBe(reason !== 'resolved');
          if (reason === 'resolved') standing.delete(id);
          else standing.set(id, severity);
        }
        expect(standing.size).toBe(0);
      }
      expect((await world.store.resume()).alerts).toEqual([]);
    });
    await fc.assert(property, { seed: 4, numRuns: 60 });
    expect(told).toBeGreaterThan(500);
  });
});
