import { expect, it } from 'vitest';
import { alertsConfigSchema } from '@bayplan/api/alerts-config';
import { FORMATS } from '../src/receivers';
import { DELIVERED, failure, finding, World } from './world';

const manager = (labels) => ({ receivers: [{ name: 'am', type: 'alertmanager', url: 'http://127.0.0.1:9/', labels }] });
const line = ({ labels, endsAt }) => `${endsAt ? 'ended' : 'firing'} ${labels.severity} ${labels.team}`;
const heard = (world) => world.bodies('am').flat().map(line);
const resent = (world) =>
  FORMATS.alertmanager.render(world.alerting.outbox('am').standing(world.now)).flatMap(({ body }) => JSON.parse(body));

it("carries the chosen labels under valid names, and leaves Bayplan's own alone", async () => {
  const world = await World.start(manager(['app.kubernetes.io/name', 'severity', 'node', '2fa', 'constructor']));
  world.labels.web = { 'app.kubernetes.io/name': 'web', severity: 'low', node: 'x', '2fa': 'on', team: 'shop' };
  await world.hold(80, finding('web'));
  expect(world.bodies('am')[0][0].labels).toEqual({
    app_kubernetes_io_name: 'web',
    label_severity: 'low',
    label_node: 'x',
    label_2fa: 'on',
    alertname: 'node-colocation',
    source: 'bayplan',
    finding: 'node-colocation:shop:Deployment:web',
    severity: 'critical',
    cluster: 'prod',
    namespace: 'shop',
    workload_kind: 'Deployment',
    workload: 'web',
  });
});

it('keeps those that it was sent with, through a new label, a restart, a new setting and a deletion', async () => {
  const world = await World.start(manager(['team']));
  world.labels.web = { team: 'early' };
  await world.hold(30, finding('web', 'warning'));
  world.labels.web = { team: 'shop' };
  await world.hold(50, finding('web', 'warning'));
  world.labels.web = { team: 'pay' };
  await world.restart(manager(undefined));
  await world.hold(80, finding('web'));
  expect(resent(world).map(line)).toEqual(['firing critical shop']);
  world.labels = {};
  await world.hold(80);
  expect(heard(world)).toEqual([
    'firing warning shop',
    'ended warning shop',
    'firing critical shop',
    'ended critical shop',
  ]);
});

it('pages nobody again where the setting is added', async () => {
  const world = await World.start(manager(undefined));
  world.labels.web = { team: 'shop' };
  await world.hold(80, finding('web'));
  const before = resent(world)[0].labels;
  await world.restart(manager(['team']));
  await world.hold(80, finding('web'));
  expect([resent(world)[0].labels, heard(world)]).toEqual([before, ['firing critical undefined']]);
});

it('ends the old alert where the next has other labels', async () => {
  const world = await World.start(manager(['team']));
  world.labels.web = { team: 'shop' };
  await world.hold(80, finding('web'));
  world.answer = () => failure();
  await world.hold(80);
  world.labels.web = { team: 'pay' };
  await world.hold(80, finding('web'));
  world.answer = () => DELIVERED;
  await world.hold(80, finding('web'));
  expect(heard(world).sort()).toEqual(['ended critical shop', 'firing critical pay', 'firing critical shop']);
});

it('refuses two keys that become one name', () => {
  expect(() => alertsConfigSchema.parse(manager(['a.b', 'a/b']))).toThrow('also becomes the label a_b');
});
