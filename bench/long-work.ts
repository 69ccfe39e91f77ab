// The longest answers, while other requests are timed. Their pages are weighed while the server still has them.
import { ASKS_FOR_PROGRESS, readAnswer } from '@bayplan/api/progress';
import type { AnswerTo } from '@bayplan/api/questions';
import { liveRequestsDuring } from './churn/past';
import { atMost, type Bench, duration, type Figure, percentile, times, whole } from './harness/bench';
import { askFor, weighPages } from './harness/pages';
import { Rig } from './harness/rig';
import { startUpMsOf } from './harness/start-up';

const DEFAULT_NODES = 1000;
const SHARE_OF_BOUND = 0.7;

type Route = 'failure-matrix' | 'capacity/consolidation' | 'plan';

async function measure<Name extends Route>(bench: Bench, rig: Rig, name: string, route: Name): Promise<AnswerTo<Name>> {
  let outcome: Awaited<ReturnType<typeof readAnswer>> | undefined;
  const working = rig.stretch(route.replace('/', '-'), async () => {
    outcome = await readAnswer(await rig.server.fetch(route, { headers: ASKS_FOR_PROGRESS }), () => {});
  });
  const requestMs = await liveRequestsDuring(rig, working);
  const { wallMs, cpuMs, delayMaxMs } = await working;
  if (outcome?.status !== 200) throw new Error(`${route} answered ${JSON.stringify(outcome)}`);
  bench.report({
    name: `${name} at ${whole(rig.nodes)} nodes`,
    ...atMost(wallMs, 3 * startUpMsOf(rig.nodes), duration),
    baseline: `${times(wallMs / rig.startUpMs)} Bayplan's start-up of ${duration(rig.startUpMs)}; ${duration(cpuMs)} of processor time`,
  });
  bench.report({
    name: 'A live request meanwhile, p99',
    ...atMost(percentile(requestMs, 0.99), 250, duration),
    baseline: `median of ${requestMs.length}: ${duration(percentile(requestMs, 0.5))}; longest delay ${duration(delayMaxMs)}`,
  });
  return outcome.body as AnswerTo<Name>;
}

function besideLowerBound({ nodes, emptied, lowerBound, complete }: AnswerTo<'capacity/consolidation'>): Figure {
  const most = nodes - lowerBound.nodes;
  return {
    name: `Nodes that consolidation empties${complete ? '' : ', cut short'}`,
    measured: whole(emptied.length),
    target: `≥ ${whole(Math.ceil(most * SHARE_OF_BOUND))}, complete`,
    met: complete && emptied.length >= most * SHARE_OF_BOUND,
    baseline: `by sums, ${whole(lowerBound.nodes)} of ${whole(nodes)} must stay, so ${whole(most)} at most can go`,
  };
}

export async function longWork(bench: Bench): Promise<void> {
  const { options } = bench;
  const rig = await (options.isSizeGiven ? bench.large() : Rig.start({ ...options, nodes: DEFAULT_NODES }));
  const weigh = async (name: string, path: string, what: string, shows: string | RegExp) => {
    const visit = { name, path, shows, act: (page) => askFor(page, what), hasMap: path === 'what-if' };
    if (options.browser) await weighPages(bench, rig, [visit]);
  };
  try {
    // A reading of usage would be charged to whichever answer it met.
    await rig.api.order({ do: 'usage', served: false });
    const { items } = await measure(bench, rig, 'The whole failure matrix', 'failure-matrix');
    const ready = (await rig.server.all<{ ready: boolean }>('nodes')).filter((node) => node.ready).length;
    const lost = items.filter(({ type }) => type === 'node').length;
    if (lost !== ready) throw new Error(`The matrix has ${lost} of ${ready} Ready nodes`);
    await weigh('the failure matrix', 'what-if', 'the single failures', 'Losing a node');

    bench.report(besideLowerBound(await measure(bench, rig, 'Consolidation', 'capacity/consolidation')));
    await weigh('consolidation', 'capacity', 'the consolidation plan', 'could be emptied');

    await measure(bench, rig, 'The plan', 'plan');
    await weigh('the plan', 'plan', 'the plan', 'Based on the cluster');
    await rig.api.order({ do: 'usage', served: true });
  } finally {
    if (!options.isSizeGiven) await rig.stop();
  }
}
