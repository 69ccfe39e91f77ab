// The differential test: random clusters on a real control plane, on which what Bayplan promises is carried out.
import type { ControlPlane } from '../control-plane';
import { Dice } from '../dice';
import { Stage } from '../stage';
import { until } from '../until';
import { startFullPlane } from './plane';
import { PROMISES, type Promised } from './promises';
import { buildTightCluster, PRIORITY_CLASSES } from './tight-cluster';
import { describePods, nodesOf, podsOf, quiet } from './watching';

/** The order in which each cluster is asked. */
const ROUNDS = ['remedy', 'fix', 'drain', 'consolidation', 'fix', 'drain', 'plan', 'fix'] as const;
/** A Job waits 10 s, 20 s and then 40 s to replace a pod, and a plan may evict that pod from one node after another. */
const MAX_WAIT_MS = 120_000;

export interface Result {
  readonly seed: number;
  readonly kind: keyof typeof PROMISES;
  readonly promise: string;
  /** Undefined where the promise was kept. */
  readonly breach?: string;
  /** The cluster as Bayplan saw it, where the promise was broken. `bayplan -f` reads it. */
  readonly before?: object;
}

export async function startDifferentialPlane(): Promise<ControlPlane> {
  const plane = await startFullPlane();
  for (const object of PRIORITY_CLASSES) await plane.create(object);
  return plane;
}

async function breachOf(stage: Stage, promised: Promised): Promise<string | undefined> {
  let breach: string | undefined;
  const holds = async () => {
    await quiet(stage);
    breach = await promised.breach();
    return breach === undefined;
  };
  await until('the promise to hold', holds, { timeoutMs: MAX_WAIT_MS }).catch((error) => (breach ??= String(error)));
  return breach && `${breach}. The pods: ${describePods(await podsOf(stage))}`;
}

/** Many can run at once on one control plane. Each promise is asked on the cluster as the last one left it. */
export async function tryCluster(
  plane: ControlPlane,
  seed: number,
  rounds: readonly Result['kind'][] = ROUNDS,
): Promise<Result[]> {
  const [stage, dice] = [await Stage.open(plane, `s${seed}`), new Dice(seed)];
  const results: Result[] = [];
  await buildTightCluster(stage, dice);
  for (const kind of rounds) {
    const pods = await quiet(stage);
    const before = await plane.snapshot();
    const promised = await PROMISES[kind]({ plane, stage, dice, pods });
    // A promise about a cluster that has moved on since is not judged.
    if (!promised || describePods(await podsOf(stage)) !== describePods(pods)) continue;
    await promised.carryOut();
    const breach = await breachOf(stage, promised);
    results.push({ seed, kind, promise: promised.text, ...(breach && { breach, before }) });
    await promised.cleanUp?.();
  }
  await plane.remove('Namespace', undefined, stage.name);
  for (const { metadata } of await nodesOf(stage)) await plane.remove('Node', undefined, metadata.name);
  return results;
}
