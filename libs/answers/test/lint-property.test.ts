import { expect, it } from 'vitest';
import {
  budget,
  controller,
  deployed,
  hardAntiAffinity,
  HOST,
  needs,
  softAntiAffinity,
  spread,
  term,
  ZONE,
} from '@bayplan/cluster/testing';
import { Dice } from '../../../test/support/dice';
import { linted, zoned } from './linting';

const NAMES = ['web', 'api', 'cart'];
const NODES = ['a1', 'a2', 'b1', 'c1'];

function podSpecOf(dice, name) {
  const [app, key] = [dice.pick([name, name, name, 'gone']), dice.pick([HOST, ZONE, 'rack'])];
  const rules = dice.pick([
    {},
    { affinity: hardAntiAffinity(term(app, key)) },
    { affinity: softAntiAffinity(term(app, key)) },
    { topologySpreadConstraints: [spread(app, key, dice.pick(['DoNotSchedule', 'ScheduleAnyway']))] },
    { nodeSelector: { [ZONE]: 'a' } },
  ]);
  return { ...needs(dice.pick(['100m', '1', '3'])), ...rules };
}

const budgetOf = (dice, name) =>
  budget(name, dice.pick([{ maxUnavailable: 0 }, { maxUnavailable: 1 }, { minAvailable: 2 }]));

function clusterOf(dice) {
  const workloads = NAMES.map((name) =>
    deployed(name, [dice.pick(NODES), dice.pick(NODES)], { podSpec: podSpecOf(dice, name) }),
  );
  const budgets = NAMES.map((name) => budgetOf(dice, name));
  return {
    cluster: [zoned(NODES.join(' ')), workloads, budgets],
    manifests: [...workloads.map(([own]) => own), ...budgets],
  };
}

const outline = ({ findings }) =>
  findings.map(({ id, severity, message, location }) => [id, severity, message, location.object]);

it.each([1, 2, 3, 4, 5, 6])('reports the change alone, in whatever order it is written (seed %d)', async (seed) => {
  const dice = new Dice(seed);
  const { cluster, manifests } = clusterOf(dice);
  expect((await linted(manifests, { cluster })).findings).toEqual([]);

  const podSpec = podSpecOf(dice, 'web');
  const change = [controller('Deployment', 'web', { replicas: dice.pick([1, 3, 5]), podSpec }), budgetOf(dice, 'web')];
  const unchanged = manifests.filter(({ metadata }) => metadata.name !== 'web');
  const alone = outline(await linted(change, { cluster }));
  expect(outline(await linted([...unchanged, ...change].reverse(), { cluster }))).toEqual(alone);
  expect(JSON.stringify(alone)).not.toContain('~');
});
