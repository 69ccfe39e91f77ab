// Records what the real kube-scheduler decides on random clusters, for libs/scheduler/test/recordings.test.ts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { commonObjects, ControlPlane, Dice, recordDecisions } from '../test/support';

const PODS_PER_CLUSTER = 25;

const [first = '', count = '', folder = 'libs/scheduler/test/recordings'] = process.argv.slice(2);
if (!/^\d+$/.test(first) || !/^\d+$/.test(count)) {
  console.error('usage: npm run record-decisions -- FIRST_SEED COUNT [FOLDER]');
  process.exit(2);
}

mkdirSync(folder, { recursive: true });
const plane = await ControlPlane.start();
try {
  for (const object of commonObjects()) await plane.create(object);
  for (let seed = Number(first); seed < Number(first) + Number(count); seed++) {
    const recording = await recordDecisions(plane, new Dice(seed), { pods: PODS_PER_CLUSTER });
    for (const [part, content] of Object.entries(recording)) {
      writeFileSync(join(folder, `${seed}.${part}.json.gz`), gzipSync(JSON.stringify(content)), { flag: 'wx' });
    }
    console.log(
      `seed ${seed}: ${recording.decisions.filter(({ boundTo }) => boundTo).length} of ${PODS_PER_CLUSTER} placed`,
    );
  }
} finally {
  await plane.stop();
}
