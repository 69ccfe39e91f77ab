// `bayplan check` on a dump as kubectl writes it, and on a small file.
import { closeSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { runBayplan, runProgram, scratch, syntheticCluster, writeSyntheticCluster } from '../test/support';
import { atMost, type Bench, duration, mebibytes, percentile, timed, whole } from './harness/bench';
import { resourceUse } from './harness/resource-use';
import { asStored } from './synthetic/objects';
import { withProductionBulk } from './synthetic/production';

const REPEATS = 5;

function writeDump(path: string, nodes: number): void {
  const file = openSync(path, 'w');
  let separator = '{\n    "apiVersion": "v1",\n    "items": [\n';
  for (const object of syntheticCluster({ nodes })) {
    // Nested twice, it gets the indentation of a List's item.
    const nested = JSON.stringify([[withProductionBulk(asStored(object))]], null, 4);
    writeSync(file, separator + nested.slice('[\n    [\n'.length, -'\n    ]\n]'.length));
    separator = ',\n';
  }
  writeSync(file, '\n    ],\n    "kind": "List"\n}\n');
  closeSync(file);
}

async function checkFile(path: string, env?: NodeJS.ProcessEnv): Promise<void> {
  const { status, stderr } = await runBayplan(['check', '-f', path, '--fail-on', 'never'], { env, timeout: 600_000 });
  if (status !== 0) throw new Error(`bayplan check failed: ${stderr}`);
}

async function medianMs(task: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < REPEATS) times.push((await timed(task))[0]);
  return percentile(times, 0.5);
}

export async function check(bench: Bench): Promise<void> {
  const small = writeSyntheticCluster({ nodes: 5 });
  const nodeMs = await medianMs(() => runProgram(process.execPath, ['-e', '']));
  bench.report({
    name: '`check` on 5 nodes and 150 pods',
    ...atMost(await medianMs(() => checkFile(small)), 3 * nodeMs + 500, duration),
    baseline: `Node's own start-up: ${duration(nodeMs)}`,
  });

  const dump = join(scratch(), 'dump.json');
  writeDump(dump, bench.options.nodes);
  const peak = resourceUse();
  const [ms] = await timed(() => checkFile(dump, peak.env));
  bench.report({
    name: `\`check\` on a dump of ${whole(statSync(dump).size / 1e6)} MB: peak memory`,
    ...atMost(peak.peakBytes(), 1e9, mebibytes),
    baseline: `the dump: ${mebibytes(statSync(dump).size)}, checked in ${duration(ms)}`,
  });
  rmSync(dump);
}
