// npm run differential -- FIRST_SEED PROMISES [ROUNDS] [FOLDER]: carries out that many promises, and saves the cluster of
// each broken one. ROUNDS are the kinds of promise to ask each cluster for, such as plan,drain,plan.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '@bayplan/common';
import { startDifferentialPlane, tryCluster, type Result } from '../test/support/differential';

const CLUSTERS_AT_ONCE = 6;

const [firstSeed = '1', wanted = '300', rounds, folder = '.cache/differential'] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
const plane = await startDifferentialPlane();
const results: Result[] = [];
let seed = Number(firstSeed);

async function work() {
  while (results.length < Number(wanted)) {
    for (const result of await tryCluster(plane, seed++, rounds?.split(','))) {
      const file = join(folder, `${result.seed}-${results.push(result)}.json`);
      if (result.breach) writeFileSync(file, JSON.stringify(result.before));
      const breach = result.breach ? `\n  BROKEN: ${result.breach}\n  ${file}` : '';
      console.log(`seed ${result.seed}, ${result.kind}: ${result.promise}${breach}`);
    }
  }
}

await Promise.all(Array.from({ length: CLUSTERS_AT_ONCE }, work)).finally(() => plane.stop());
console.log(`Seeds ${firstSeed} to ${seed - 1}:`);
for (const [kind, all] of groupBy(results, (result) => result.kind)) {
  console.log(`${kind}: ${all.filter(({ breach }) => !breach).length} of ${all.length} kept`);
}
process.exitCode = Number(results.some(({ breach }) => breach));
