import { expect, it, onTestFinished } from 'vitest';
import { startDifferentialPlane, tryCluster } from './support/differential';
import { needs } from './support/needs';

// `npm run differential` tries many more.
const SEEDS = [1, 3, 6];
const ROUNDS = ['remedy', 'fix', 'drain', 'consolidation', 'plan'] as const;

needs('kube-apiserver')('on random clusters', () => {
  it('keeps what it promises', { timeout: 600_000 }, async () => {
    const plane = await startDifferentialPlane();
    onTestFinished(() => plane.stop());
    const results = (await Promise.all(SEEDS.map((seed) => tryCluster(plane, seed, ROUNDS)))).flat();
    expect(
      results.filter(({ breach }) => breach).map(({ seed, promise, breach }) => ({ seed, promise, breach })),
    ).toEqual([]);
    expect(results.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['fix', 'drain']));
  });
});
