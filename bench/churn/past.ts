import { setTimeout as sleep } from 'node:timers/promises';
import { atMost, type Bench, duration, percentile, timed, whole } from '../harness/bench';
import type { Rig } from '../harness/rig';
import { QUARTER_OF_START_UP_MS, startUpMsOf } from '../harness/start-up';

const MAX_INSTANT_MS = 0.07 * startUpMsOf(5000);

export interface Landmark {
  at: string;
  pod: string;
  changes: number;
}

export async function landmarkOf({ api }: Rig): Promise<Landmark> {
  const { lastBound, changes } = await api.order({ do: 'count' });
  return { at: new Date().toISOString(), pod: lastBound, changes };
}

/** The times of small live requests, made one after another until the task ends. */
export async function liveRequestsDuring({ server }: Rig, task: Promise<unknown>): Promise<number[]> {
  const over = task.then(() => true);
  const times: number[] = [];
  do times.push((await timed(() => server.get('pods/kube-system/node-agent-0')))[0]);
  while (!(await Promise.race([over, sleep(25, false)])));
  return times;
}

/** Each question is about a time of its own, so that no answer comes from the one before. */
export async function askAboutPast(bench: Bench, rig: Rig, landmarks: Record<string, [Landmark, Landmark]>) {
  const { server, startUpMs } = rig;
  const quietMs = await liveRequestsDuring(rig, sleep(2000));
  const { changes } = await landmarkOf(rig);
  const report = (name: string, ms: number, mostMs: number) =>
    bench.report({
      name: `${name}, with ${whole(changes)} changes recorded`,
      ...atMost(ms, mostMs, duration),
      baseline: `start-up: ${duration(startUpMs)}`,
    });
  const ask = async () => {
    for (const [age, [instant, decision]] of Object.entries(landmarks)) {
      const [instantMs, nodes] = await timed(() => server.all('nodes', { at: instant.at }));
      if (nodes.length !== bench.options.nodes) throw new Error(`The past has ${nodes.length} nodes`);
      report(`Past instant, ${age}`, instantMs, MAX_INSTANT_MS);
      const [decisionMs, { basis }] = await timed(() =>
        server.get<{ basis: string }>(`pods/${decision.pod}/explanation`),
      );
      if (basis !== 'recorded') throw new Error(`The binding of ${decision.pod} was not recorded`);
      report(`Past decision, ${age}`, decisionMs, QUARTER_OF_START_UP_MS);
    }
  };
  const busyMs = await liveRequestsDuring(rig, rig.stretch('past', ask));
  bench.report({
    name: 'A live request meanwhile, p99',
    ...atMost(percentile(busyMs, 0.99), 250, duration),
    baseline: `with no such question: ${duration(percentile(quietMs, 0.99))}`,
  });
}
