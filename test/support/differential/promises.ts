// Each kind of thing that Bayplan promises: how to ask for one, carry it out, and see whether it was kept.
import { ZONE } from '@bayplan/cluster/testing';
import { groupBy } from '@bayplan/common';
import { bayplanJson } from '../cli';
import type { ControlPlane } from '../control-plane';
import type { Dice } from '../dice';
import type { Stage } from '../stage';
import { addNode } from './tight-cluster';
import { appOf, evictAll, isDaemon, isLive, isRunning, nodesOf, podsOf, quiet } from './watching';

export interface Promised {
  /** What Bayplan said. */
  readonly text: string;
  carryOut(): Promise<void>;
  /** How the cluster differs from the promise, or undefined. It is asked until it holds, since the cluster may be slow. */
  breach(): Promise<string | undefined>;
  cleanUp?(): Promise<unknown>;
}

interface Asking {
  readonly plane: ControlPlane;
  readonly stage: Stage;
  readonly dice: Dice;
  readonly pods: object[];
}

const ask = ({ plane }: Asking, ...args: string[]) => bayplanJson([...args, '--kubeconfig', plane.kubeconfig]);
const findingsIn = async (asking: Asking) =>
  (await ask(asking, 'check', '-n', asking.stage.name, '--fail-on', 'never')).findings;

const runningByApp = (pods) =>
  new Map(
    [
      ...groupBy(
        pods.filter((pod) => isRunning(pod) && !isDaemon(pod)),
        appOf,
      ),
    ].map(([app, own]) => [app, own.length]),
  );

/** The apps that run fewer pods than they did. */
function shortApps(before, after): string[] {
  const now = runningByApp(after);
  return [...runningByApp(before)].filter(([app, count]) => (now.get(app) ?? 0) < count).map(([app]) => app);
}

async function run(plane: ControlPlane, line: string) {
  const { status, stderr } = await plane.shell(line);
  if (status !== 0) throw new Error(`${line} failed: ${stderr}`);
}

const ADD_NODES = /^Add (\d+) nodes? like (\S+?)\.?$/;

/** The stage's node selector keeps the scenarios apart, so a change that drops it is not followed. */
const canFollow = ({ title, command, outcome }) =>
  (command || ADD_NODES.test(title)) &&
  !title.includes('bayplan.test/stage') &&
  !/could not be checked|stays?\b/.test(outcome);

/** A fix or a remedy. The app must end with all its pods running, and no other may lose one unless the costs said so. */
function following(
  { plane, stage, pods: before }: Asking,
  app: string,
  { title, command, outcome, costs },
  alsoBreach?,
): Promised {
  return {
    text: `${title}: ${outcome} ${command ?? ''}`,
    async carryOut() {
      if (command) return run(plane, command);
      const [, count, like] = ADD_NODES.exec(title);
      const nodes = await nodesOf(stage);
      const { metadata, spec, status } = nodes.find((node) => node.metadata.name === like);
      const zone = metadata.labels[ZONE].slice(stage.zoneName('').length);
      const shape = { cpu: status.allocatable.cpu, zone, taints: spec.taints?.filter(({ key }) => key === 'spare') };
      for (let i = 0; i < Number(count); i++) await addNode(stage, `n${nodes.length + i}`, shape);
    },
    async breach() {
      const pods = await podsOf(stage);
      const own = pods.filter((pod) => appOf(pod) === app && isLive(pod));
      const waiting = (all) => all.filter((pod) => appOf(pod) === app && isLive(pod) && !isRunning(pod)).length;
      const isAboutPending = !alsoBreach || /can start|finishes|Ask for/.test(`${title} ${outcome}`);
      if (waiting(pods) > (isAboutPending ? 0 : waiting(before))) return `a pod of ${app} does not run`;
      const revisions = new Set(
        own.map(({ metadata: { labels } }) => labels['pod-template-hash'] ?? labels['controller-revision-hash']),
      );
      if (/finishes/.test(outcome) && revisions.size > 1) return 'the rollout did not finish';
      const short = costs.some((cost) => cost.includes('may preempt')) ? [] : shortApps(before, pods);
      return short.length > 0 ? `${short.join(', ')} lost a pod` : alsoBreach?.();
    },
  };
}

async function fix(asking: Asking): Promise<Promised | undefined> {
  const offers = (await findingsIn(asking)).flatMap((finding) =>
    finding.fixes.filter(canFollow).map((offer) => ({ finding, offer })),
  );
  if (offers.length === 0) return undefined;
  // Notes are many, and would crowd out the rest.
  const serious = offers.filter(({ finding }) => finding.severity !== 'info');
  const { finding, offer } = asking.dice.pick(serious.length > 0 && asking.dice.next() < 0.7 ? serious : offers);
  const stillHolds = async () =>
    (await findingsIn(asking)).some(({ id }) => id === finding.id) ? `${finding.id} still holds` : undefined;
  const promised = following(asking, finding.workload.name, offer, stillHolds);
  return { ...promised, text: `${finding.id}: ${promised.text}` };
}

async function remedy(asking: Asking): Promise<Promised | undefined> {
  const pending = asking.pods.filter((pod) => isLive(pod) && !pod.spec.nodeName);
  if (pending.length === 0) return undefined;
  const pod = asking.dice.pick(pending);
  const { items } = await ask(asking, 'explain', `${asking.stage.name}/${pod.metadata.name}`);
  const offers = items[0].remedies.map((offer) => ({ ...offer, title: offer.message })).filter(canFollow);
  return offers.length > 0 ? following(asking, appOf(pod), asking.dice.pick(offers)) : undefined;
}

/** The node lifecycle controller taints a cordoned node a moment later, and people are slower than that. */
async function cordon({ plane, stage }: Asking, nodes: string[]) {
  await plane.kubectl(['cordon', ...nodes]);
  await quiet(stage);
}

async function drain(asking: Asking): Promise<Promised | undefined> {
  const { plane, stage, dice, pods: before } = asking;
  const used = [
    ...new Set(before.flatMap((pod) => (isRunning(pod) && !isDaemon(pod) ? pod.spec.nodeName : []))),
  ].sort();
  if (used.length === 0) return undefined;
  const node = dice.pick(used);
  const { verdict, summary, orders, budgets, workloads } = await ask(asking, 'simulate', '--drain', node);
  if (verdict === 'unknown') return undefined;
  const mayBlock = budgets.length > 0;
  const short = workloads.filter(
    ({ replicasAfter, replicasBefore, kind }) => kind !== 'DaemonSet' && replicasAfter < replicasBefore,
  );
  const isSure = orders.bestVerdict === verdict;
  return {
    text: `Drain ${node}: ${verdict}. ${summary}`,
    carryOut: () => cordon(asking, [node]),
    async breach() {
      const isBlocked = !(await evictAll(stage, node));
      const reallyShort = shortApps(before, await podsOf(stage));
      const isHarmed = isBlocked || reallyShort.length > 0;
      const real = isBlocked ? 'it is blocked' : `${reallyShort.join(', ') || 'no app'} is short of a pod`;
      // Where order matters, the answer is the worst case, and the cluster may do better.
      const mayHarm = mayBlock || short.length > 0;
      if (!isSure) return isHarmed && !mayHarm ? real : undefined;
      return isHarmed !== mayHarm ||
        (verdict === 'blocked' && !isBlocked) ||
        (isBlocked && !mayBlock && verdict !== 'outage')
        ? real
        : undefined;
    },
    cleanUp: () => plane.kubectl(['uncordon', node]),
  };
}

async function consolidation(asking: Asking): Promise<Promised | undefined> {
  const { plane, stage, pods: before } = asking;
  const { emptied } = await ask(asking, 'capacity', '--consolidate', '--pool', stage.name);
  const nodes = emptied.map(({ node }) => node);
  if (!emptied.some(({ moves }) => moves.length > 0)) return undefined;
  return {
    text: `Empty ${nodes.join(', ')}`,
    carryOut: () => cordon(asking, nodes),
    async breach() {
      for (const node of nodes) if (!(await evictAll(stage, node))) return `${node} cannot be drained`;
      const short = shortApps(before, await podsOf(stage));
      return short.length > 0 ? `${short.join(', ')} lost a pod` : undefined;
    },
    cleanUp: () => plane.kubectl(['uncordon', ...nodes]),
  };
}

/** The plan's own script is what runs, so it must also never stop where all is well. */
async function plan(asking: Asking): Promise<Promised | undefined> {
  const { plane, stage, dice, pods: before } = asking;
  const only = dice.pick([[], [], ['--only', 'deletions'], ['--only', 'patches']]);
  const { summary, steps, clears, script } = await ask(asking, 'plan', '-n', stage.name, '--severity', 'info', ...only);
  if (steps.length === 0) return undefined;
  let stopped: string | undefined;
  return {
    text: `${summary} ${steps.map(({ workload, title }) => `${workload.name}: ${title}.`).join(' ')}`,
    async carryOut() {
      const { status, stderr } = await plane.shell(`WAIT_SECONDS=120\n${script}`);
      if (status !== 0) stopped = stderr;
    },
    async breach() {
      if (stopped) return `the script stopped: ${stopped}`;
      const short = shortApps(before, await podsOf(stage));
      if (short.length > 0) return `${short.join(', ')} lost a pod`;
      const holding = (await findingsIn(asking)).filter(({ id }) => clears.includes(id));
      return holding.length > 0 ? `${holding.map(({ id }) => id).join(', ')} still holds` : undefined;
    },
  };
}

/** Each gives undefined where Bayplan promises nothing of its kind on this cluster. */
export const PROMISES = { fix, remedy, drain, consolidation, plan };
