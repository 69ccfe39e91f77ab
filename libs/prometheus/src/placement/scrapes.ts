// Turns the answers to the queries into what the analysis takes.
import type { Held, PastBinding, ScrapedNode, ScrapedPeer, Scrapes } from '@bayplan/analysis/reconstruction';
import type { ResourceList } from '@bayplan/cluster';
import { groupBy, SECOND_MS, sumOf, type Work } from '@bayplan/common';
import { listed } from '@bayplan/format';
import type { Sample } from '../client/answer';
import type { Period } from './period';
import { endOf, FACT, GRADE, resourceLabel, SERIES, SURE } from './queries';

const NODES_PER_STEP = 256;

function factsIn(samples: readonly Sample[] = []): (fact: string) => Sample[] {
  const facts = groupBy(samples, ({ labels }) => labels[FACT]);
  return (fact) => facts.get(fact) ?? [];
}

/** CPU comes in cores, and is counted in thousandths. */
const amountsIn = (samples: readonly Sample[], resources: readonly string[]): ResourceList =>
  Object.fromEntries(
    resources.flatMap((resource) => {
      const own = samples.filter(({ labels }) => labels['resource'] === resourceLabel(resource));
      const amount = sumOf(own, ({ value }) => value);
      return own.length === 0 ? [] : [[resource, Math.round(resource === 'cpu' ? amount * 1000 : amount)]];
    }),
  );

const taintIn = ({ labels: { key = '', value, effect = '' } }: Sample) => ({ key, value, effect });

function nodeOf(name: string, samples: readonly Sample[], resources: readonly string[]): ScrapedNode {
  const facts = factsIn(samples);
  const has = (fact: string) => facts(fact).length > 0;
  const held = (fact: string): Held | undefined =>
    has(`${fact}-throughout`) ? 'throughout' : has(fact) ? 'sometimes' : undefined;
  const lasting = new Set(facts('tainted-throughout').map((sample) => JSON.stringify(taintIn(sample))));
  const [created] = facts('created');
  return {
    name,
    createdAt: created && !has('replaced') ? created.value * SECOND_MS : undefined,
    isCovered: !has('uncovered'),
    cordoned: held('cordoned'),
    notReady: held('not-ready'),
    wasNotReadyBefore: has('not-ready-before'),
    taints: facts('tainted')
      .map(taintIn)
      .map((taint) => ({ taint, held: lasting.has(JSON.stringify(taint)) ? 'throughout' : 'sometimes' })),
    allocatable: amountsIn(facts('allocatable'), resources),
    surelyRequested: amountsIn(
      facts('requested').filter(({ labels }) => labels[GRADE] === SURE),
      resources,
    ),
    likelyRequested: amountsIn(facts('requested'), resources),
  };
}

const absent = (needed: Partial<Record<keyof typeof SERIES, boolean>>): string[] =>
  Object.entries(SERIES).flatMap(([key, name]) => (needed[key as keyof typeof SERIES] === false ? name : []));

/** What the bindings of one moment share. */
export interface ScrapedNodes extends Pick<Scrapes, 'nodes'> {
  /** The names of series that are needed, and that had no sample at all. */
  readonly missing: readonly string[];
  readonly isRoomTooLarge?: boolean;
  readonly evaluatedAt: number;
}

export function* nodesIn(samples: readonly Sample[], period: Period, resources: readonly string[]): Work<ScrapedNodes> {
  const facts = factsIn(samples);
  const nodes: ScrapedNode[] = [];
  for (const [name, own] of groupBy(samples, ({ labels }) => labels[period.names.node])) {
    if (nodes.push(nodeOf(name, own, resources)) % NODES_PER_STEP === 0) yield;
  }
  const has = (fact: string) => facts(fact).length > 0;
  const missing = absent({
    created: has('created'),
    cordon: has('has-cordon'),
    condition: has('has-condition'),
    allocatable: has('allocatable'),
  });
  return { nodes, missing, evaluatedAt: (facts('time')[0]?.value ?? 0) * SECOND_MS };
}

export function scrapesOf(
  { nodes, missing, isRoomTooLarge }: ScrapedNodes,
  ofPeers: readonly Sample[],
  period: Period,
  { pod, resources }: PastBinding,
): Scrapes {
  const { names, intervalMs, isInStep } = period;
  const facts = factsIn(ofPeers);
  const uidsOf = (fact: string) => new Set(facts(fact).map(({ labels }) => labels['uid']));
  const [leftBefore, stayed] = [uidsOf('left-before'), uidsOf('stayed')];
  const peers = facts('peer').map(({ labels }): ScrapedPeer => {
    const { uid = '', [names.pod]: name = '', [names.node]: node = '', created_by_name: owner = '' } = labels;
    return { uid, name, node, owner, left: leftBefore.has(uid) ? 'before' : stayed.has(uid) ? undefined : 'around' };
  });
  const asksNothing = pod.spec.containers.every(({ requests }) => Object.keys(requests).length === 0);
  const ofPods = absent({ phase: facts('has-phase').length > 0, requests: asksNothing || facts('asked').length > 0 });
  const unseen = [...missing, ...ofPods];
  const absence = unseen.length > 0 ? `Prometheus has no ${listed(unseen)} from that time` : undefined;
  return {
    intervalMs,
    isInStep,
    until: endOf(period),
    nodes,
    peers,
    wantedReplicas: facts('wanted')[0]?.value,
    asked: amountsIn(facts('asked'), resources),
    lack: isRoomTooLarge ? 'Prometheus found it too costly to tell which nodes were full' : absence,
  };
}
