import fc from 'fast-check';
import { expect, it } from 'vitest';
import { allFindings } from '@bayplan/analysis/findings';
import { findFixes } from '@bayplan/analysis/rules';
import { finish } from '@bayplan/common';
import { budgetStatus, isHealthy, orderingAt, Simulation } from '@bayplan/simulator';
import { isShutOut } from '../src/plan/shut-out';
import { plan } from './planning';
import { assess } from './surviving';
import { tightClusters } from './tight-clusters';

const healthyIn = (view) => view.list('Pod').filter((pod) => isHealthy(view, pod)).length;

it('keeps its word in orderings that it never tried, and within every budget', () => {
  let promises = 0;
  const property = fc.property(tightClusters, fc.integer({ min: 100, max: 10_000 }), (view, seed) => {
    const { context, findings } = assess(view);
    const { steps, clears, remains } = plan(view, { only: 'deletions', severity: 'info' });
    expect([...clears, ...remains].sort()).toEqual(findings.map(({ id }) => id).sort());
    const state = view.fork();
    for (const [index, { command }] of steps.entries()) {
      const pods = /delete pod (.+) --wait/
        .exec(command)[1]
        .split(' ')
        .map((name) => state.get('Pod', 'shop', name));
      const allowed = state.list('PodDisruptionBudget').filter(({ name }) => name === pods[0].labels.app);
      for (const budget of allowed) expect(budgetStatus(state, budget).disruptionsAllowed).toBeGreaterThan(0);
      finish(new Simulation(state, { ordering: orderingAt(seed + index, () => 0) }).run({ type: 'delete-pods', pods }));
      expect(healthyIn(state)).toBe(healthyIn(view));
    }
    const after = finish(allFindings({ ...context, view: state })).map(({ id }) => id);
    expect(clears.filter((id) => after.includes(id))).toEqual([]);
    promises += clears.length;
  });
  fc.assert(property, { seed: 17, numRuns: 25 });
  expect(promises).toBeGreaterThan(10);
});

it('skips the search for a patch only where that would find none', () => {
  let skipped = 0;
  const property = fc.property(tightClusters, (view) => {
    const { context, findings } = assess(view);
    for (const finding of findings.filter((each) => isShutOut({ finding: each, context }))) {
      expect(finish(findFixes(finding, context)).filter(({ checked }) => checked)).toEqual([]);
      skipped++;
    }
  });
  fc.assert(property, { seed: 17, numRuns: 60 });
  expect(skipped).toBeGreaterThan(3);
});
