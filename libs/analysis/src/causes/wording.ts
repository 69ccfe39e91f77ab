import { groupBy } from '@bayplan/common';
import { agree, counted, formatTime, listed, namedNodes, shortNodeName } from '@bayplan/format';
import { describeOnlyNode } from '../reconstruction';
import { describeFlaw, describeHold, describeOutlook, describeRule, domainName, domainNoun } from '../wording';
import { describeEvictions } from './eviction-wording';
import { describeObstacles } from './node-groups';
import { isReconstructed, type Ineligibility, type PlacedPods, type Reason } from './reason';

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];

function nameAll({ count, surplus }: PlacedPods): string {
  if (surplus && surplus.domains > 1) return `the ${counted(count, 'surplus replica')}`;
  if (!surplus || count === surplus.held) return agree(count, 'it', 'they');
  return count === 1 ? `the ${ORDINALS[surplus.held - 1] ?? 'last'}` : `the last ${count}`;
}

type ObstacleReason = Extract<Reason, { type: 'obstacles-now' | 'obstacles-then' }>;

const NOW = 'As things stand';
const AFTER = { loss: 'After that loss', 'extra-pods': 'With the extra pods that do fit' };

/** Obstacles with the same opening are told in one sentence. */
function openingOf(reason: ObstacleReason): string {
  if (reason.type === 'obstacles-now') return reason.after ? AFTER[reason.after] : NOW;
  const { code, pods, among } = reason;
  if (code === 'old-revision-counted') return "Without the previous revision's pods, which were still there";
  // The name of a simulated pod is invented.
  const one = pods[0]?.includes('~') ? 'one of them' : listed(pods);
  const who = pods.length === among.count ? nameAll(among) : pods.length > 1 ? `at least ${pods.length} of them` : one;
  const when = reason.reconstructed && !reason.certain ? 'Around the time that' : 'When';
  return `${when} ${who} ${agree(pods.length, 'was', 'were')} placed`;
}

function describeIneligibility({ spec, unavailable, unselected }: Ineligibility): string {
  const labels = Object.entries(spec.nodeSelector ?? {}).map(([key, value]) => `${key}=${value}`);
  const hasAffinity = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution !== undefined;
  const rules = [labels.length > 0 && `node selector (${labels.join(', ')})`, hasAffinity && 'node affinity'];
  const clauses = [
    describeObstacles(unavailable, 'present'),
    unselected > 0 &&
      `${counted(unselected, 'node is', 'nodes are')} outside its ${listed(rules.filter((rule) => rule !== false))}`,
  ];
  return clauses.filter(Boolean).join(', and ');
}

const hardSpreadOn = (topologyKey: string) => describeRule({ type: 'spread', hard: true, topologyKey });

function describeUnusable({ topologyKey, domains, areEmpty, unavailable }: Reason & { type: 'unusable-domains' }) {
  const why = describeObstacles(unavailable, 'present');
  return (
    `The ${hardSpreadOn(topologyKey)} counts ${domainName(topologyKey, ...domains)} as ${areEmpty ? 'empty' : 'the emptiest'}, ` +
    `though the pod cannot go there${why && ` (${why})`}, so every other ${domainNoun(topologyKey)} is at its limit.`
  );
}

function describeFailure({ silent, gone, since }: Reason & { type: 'nodes-failed' }): string {
  const time = since === undefined ? '' : ` at ${formatTime(since).replace(/\.\d+Z$/, 'Z')}`;
  const sentences = [
    silent.length > 0 && `${namedNodes(silent)} stopped being Ready${time}.`,
    gone.length > 0 && `${namedNodes(gone)} ${agree(gone.length, 'is', 'are')} no longer in the cluster.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeAiling({ ailment, pods }: Reason & { type: 'pods-ailing' }): string {
  const who = listed(pods);
  const has = agree(pods.length, 'has', 'have');
  switch (ailment.type) {
    case 'container': {
      const { container, reason } = ailment;
      return `In ${who}, the container ${container} ${reason === 'CrashLoopBackOff' ? 'keeps crashing' : 'cannot start'} (${reason}).`;
    }
    case 'volume-held':
      return `${who} cannot start. ${describeHold(ailment.hold)}`;
    case 'not-started':
      return `${who} ${has} had a node for over ten minutes, and ${has} not started.`;
    case 'not-ready':
      return `${who} ${has} been running, but not Ready, for over ten minutes.`;
  }
}

function textOf(reason: Exclude<Reason, ObstacleReason>): string {
  switch (reason.type) {
    case 'no-eligible-node': {
      const why = describeIneligibility(reason.why);
      return `No node is eligible${why && `: ${why}`}.`;
    }
    case 'few-domains': {
      const noun = domainNoun(reason.topologyKey);
      const few = reason.domains === 0 ? `No ${noun}` : `Only ${counted(reason.domains, noun)}`;
      return `${few} can take its pods: ${describeIneligibility(reason.why) || 'the cluster has no other'}.`;
    }
    case 'no-better-node':
      return reason.than === 'spot'
        ? 'Every eligible node is a spot node.'
        : 'No regular node is eligible for its newest revision.';
    case 'one-per-domain': {
      const { topologyKey, domains, hostPort } = reason;
      const [rule, noun] = [hostPort ? `host port ${hostPort}` : 'hard anti-affinity', domainNoun(topologyKey)];
      return `Its ${rule} allows one pod to a ${noun}, and only ${counted(domains, noun)} ${agree(domains, 'is', 'are')} eligible.`;
    }
    case 'stable-on-every-node':
      return `The strategy's antiAffinity keeps new pods off the nodes of the stable ones, which run on ${reason.eligible === 1 ? 'the only eligible node' : `all ${reason.eligible} eligible nodes`}.`;
    case 'attached-claim': {
      const users = reason.isShared ? 'Several pods share' : 'Its pod has';
      return `${users} the ReadWriteOnce claim ${reason.claim}, whose volume attaches to one node at a time, now ${shortNodeName(reason.node)}.`;
    }
    case 'min-domains': {
      const { topologyKey, minDomains = 1, maxSkew } = reason.constraint;
      return `The ${hardSpreadOn(topologyKey)} wants ${counted(minDomains, domainNoun(topologyKey))} (minDomains), and with fewer allows only ${maxSkew} in each.`;
    }
    case 'unusable-domains':
      return describeUnusable(reason);
    case 'fits-without-old-pods':
      return `Without the previous revision's pods, it would fit on ${namedNodes(reason.nodes)}.`;
    case 'no-spread-rule':
      return `${reason.hasOtherRules ? 'None of its rules asks' : 'Nothing in its spec asks'} the scheduler to spread the replicas over ${domainNoun(reason.topologyKey)}s.`;
    case 'flaw':
      return describeFlaw(reason.flaw);
    case 'nodes-failed':
      return describeFailure(reason);
    case 'not-replaced-yet':
      return reason.waitsFor === 'name'
        ? 'A StatefulSet makes no new pod until the node returns, is deleted or is marked out of service.'
        : 'The pods there are not replaced until their toleration of the failure runs out, after five minutes by default.';
    case 'replicas-removed': {
      const taken = `${counted(reason.count, 'replica')} from ${domainName(reason.topologyKey, ...reason.domains)}`;
      return reason.by === 'scale-down'
        ? `A scale-down took ${taken}; it pays no heed to placement rules.`
        : `Evictions or deletions took ${taken}.`;
    }
    case 'replicas-evicted':
      return describeEvictions(reason);
    case 'pods-ailing':
      return describeAiling(reason);
    case 'creation-refused':
      return `Its controller cannot create pods: ${reason.failure.replace(/\.$/, '')}.`;
    case 'node-outlook':
      return describeOutlook(reason.outlook);
    case 'nodes-unread':
      return 'The nodes were not read, so Bayplan cannot tell why, nor whether another could take a replica.';
    case 'scheduler-says':
      return `The scheduler gives a reason that Bayplan cannot check: ${listed(reason.reasons.map((text) => `"${text}"`))}.`;
    case 'scheduler-last-said':
      return `Nothing that Bayplan can see is in the way. The scheduler last said: ${reason.message}`;
    case 'note':
      return reason.text;
    case 'unknown':
      if (reason.hasSeries && !reason.hasHistory) return 'Neither the objects nor the series in Prometheus show why.';
      return reason.hasHistory
        ? 'What was recorded does not say why.'
        : 'The objects do not show why, and there is no history to replay.';
  }
}

/** What follows the last sentence that comes from Prometheus. */
function describeOrigin(reasons: readonly Reason[]): string[] {
  const own = reasons.filter(isReconstructed);
  const only = own.findLast(({ reconstructed }) => reconstructed?.onlyNode)?.reconstructed?.onlyNode;
  const doubt = own.every(({ certain }) => certain) ? '' : ', which lacks some of what the scheduler saw';
  return [...(only ? [describeOnlyNode(only)] : []), `This is reconstructed from Prometheus${doubt}.`];
}

/** The reasons as prose. */
export function describeReasons(reasons: readonly Reason[]): string {
  const byOpening = [...groupBy(reasons, (reason) => ('obstacles' in reason ? openingOf(reason) : reason))];
  const lastReconstructed = byOpening.findLast(([, group]) => group.some(isReconstructed))?.[0];
  const sentences = byOpening.flatMap(([opening, group]) => {
    if (typeof opening !== 'string') return textOf(opening);
    const obstacles = group.flatMap((reason) => ('obstacles' in reason ? reason.obstacles : []));
    const sentence = `${opening}, ${describeObstacles(obstacles, opening === NOW ? 'present' : 'past')}.`;
    return opening === lastReconstructed ? [sentence, ...describeOrigin(reasons)] : sentence;
  });
  return [...new Set(sentences)].join(' ');
}
