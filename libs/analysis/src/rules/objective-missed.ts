import { sameWorkload, workloadKey, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { groupBy, memoise, type Work } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { hpasOf } from '@bayplan/simulator';
import { crowdingCauses, noCauses, noFitReasonsAfterLoss, toldAfterSummary, type CauseFinder } from '../causes';
import {
  namesOf,
  stopsServing,
  type Evidence,
  type JudgedFinding,
  type Miss,
  type RuleContext,
  type Survival,
} from '../findings';
import {
  addReplica,
  advice,
  bestOf,
  deletePod,
  ONE_REVISION,
  proposalsForPending,
  spreading,
  successesIn,
  tried,
  type Proposal,
} from '../fixes';
import { basisOf, effortOfMoving, movablePods, nodesToLose, zonesToLose } from '../simulation';
import { byLabel, hasMembers, type WorkloadFacts } from '../spread';
import { describeMiss, isSureMiss, loseDomain, mayHarm, topologyKeyOf, type Aftermath } from '../survival';
import { FixSubject, type Candidate } from '../trials';
import { crowdingEvidence } from './crowding';
import type { Rule } from './rule';

/** Every change that is tried repeats every loss, so a fix is searched for only where those are this cheap. */
const MAX_EFFORT = 400_000;
const MAX_LOSSES = 300;
/** Room may be lacking in each of three zones. */
const MAX_ROUNDS = 3;

const missesIn = memoise(({ objectives }: Survival) =>
  groupBy(
    objectives.flatMap(({ misses }) => misses),
    ({ workload }) => workloadKey(workload),
  ),
);

const missesOf = ({ survival }: RuleContext, workload: WorkloadRef | null) =>
  (survival && workload && missesIn(survival).get(workloadKey(workload))) || [];

const missOf = ({ id, workload }: JudgedFinding, context: RuleContext) =>
  missesOf(context, workload).find(({ objective }) => id.endsWith(`:${objective.name}`));

function evidenceOf(facts: WorkloadFacts, { casualties: [worst] }: Miss): Evidence {
  const counts = { replicas: facts.serving.length, desiredReplicas: facts.wantedReplicas };
  if (!worst) return counts;
  const topology = byLabel(topologyKeyOf(worst.domain));
  const spread = facts.spread(topology);
  const isCrowded = spread.worst?.domain === worst.domain.name && spread.worst.replicas.length > spread.evenShare;
  if (stopsServing(worst) && isCrowded) return { ...crowdingEvidence(spread, topology.key), ...counts };
  const lost = spread.byDomain.get(worst.domain.name) ?? [];
  return { ...counts, pods: namesOf(lost.map(({ name }) => name)), nodes: namesOf(lost.map(({ node }) => node)) };
}

const lossesFor = (view: ClusterView, { objective, workload }: Miss) =>
  (objective.survive === 'zone' ? zonesToLose : nodesToLose)(view).filter((domain) =>
    mayHarm(view, domain, [workload]),
  );

/** The first loss that the workload does not surely survive, beginning with the one that was worst before. */
function* firstFailure(view: ClusterView, miss: Miss, context: RuleContext, onLoss?: () => void) {
  // A change that is being tried has failed with its first miss, however much worse another order may be.
  const until = onLoss && { workloads: [workloadKey(miss.workload)], holds: isSureMiss };
  const basis = yield* basisOf(view, context.scheduler ?? DEFAULT_SCHEDULER_CONFIG);
  const isOwn = (workload: WorkloadRef) => sameWorkload(workload, miss.workload);
  const wasWorst = ({ name }: { name: string }) => Number(name === miss.casualties[0]?.domain.name);
  for (const domain of lossesFor(view, miss).sort((a, b) => wasWorst(b) - wasWorst(a))) {
    onLoss?.();
    const { aftermaths } = yield* loseDomain(basis, domain, isOwn, until);
    const own = aftermaths.find(({ casualty }) => isOwn(casualty.workload));
    if (own && isSureMiss(own.casualty)) return own;
  }
  return undefined;
}

const isAffordable = (view: ClusterView, miss: Miss) =>
  lossesFor(view, miss).reduce((sum, domain) => sum + effortOfMoving(view, movablePods(view, domain)), 0) <= MAX_EFFORT;

const causes: CauseFinder = async (finding, context) => {
  const miss = missOf(finding, context);
  const isStranded = miss?.casualties[0]?.stranded && isAffordable(context.view, miss);
  const after = isStranded ? await context.run(firstFailure(context.view, miss, context)) : undefined;
  const find: CauseFinder = finding.evidence.crowding
    ? crowdingCauses
    : after?.refused.length
      ? toldAfterSummary(() => context.run(noFitReasonsAfterLoss(after.view, after.refused, context)))
      : noCauses;
  const explained = await find(finding, context);
  if (!miss?.breach) return explained;
  return {
    causes: [{ code: 'broken-by-change', certain: true, message: miss.breach }, ...explained.causes],
    message: `${explained.message} ${miss.breach}`,
  };
};

/** What would get the replacements running once the domain is lost, and can be done beforehand. */
function* waysToMakeRoom({ workload, context }: FixSubject, { view, refused: [pod] }: Aftermath): Work<Candidate[]> {
  const proposals = pod ? yield* proposalsForPending(new FixSubject(workload, { ...context, view }), pod) : [];
  const isInAdvance = (edit: Candidate[number]) =>
    !['mend-nodes', 'delete-nodes', 'delete-pods', 'move-pods', 'tolerate', 'set-replicas'].includes(edit.type) &&
    !(edit.type === 'add-nodes' && !edit.like.ready);
  return successesIn(proposals).flatMap(({ change: { edits } }) => (edits.every(isInAdvance) ? [edits] : []));
}

/** Each round adds what the next failing loss calls for, so that one fix makes room in several zones. */
function* makeRoom(
  subject: FixSubject,
  failure: Aftermath,
  latestFailure: () => Aftermath | undefined,
): Work<Proposal[]> {
  const proposals: Proposal[] = [];
  for (let edits of yield* waysToMakeRoom(subject, failure)) {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const found = (yield* bestOf(subject, [edits, [...edits, ONE_REVISION]])).filter(
        ({ type }) => type === 'checked',
      );
      proposals.push(...found);
      const next = found.length === 0 ? latestFailure() : undefined;
      const more = next && (yield* waysToMakeRoom(subject, next)).find(([edit]) => edit?.type === edits[0]?.type);
      if (!more) break;
      edits = [...edits, ...more];
    }
  }
  return proposals;
}

function adviseOn(
  { view, facts }: FixSubject,
  { objective: { survive }, workload, casualties: [worst] }: Miss,
): Proposal[] {
  if (!worst)
    return advice('Get its replicas serving first', "Its pods' events and probes say what keeps them from it.");
  if (worst.preempted > 0) {
    return advice(
      'Keep other pods from preempting its replicas',
      `Add room outside each ${survive}, or raise its priority to that of the pods that take its place.`,
    );
  }
  const [hpa] = facts.wantedReplicas === 1 ? hpasOf(view, workload) : [];
  if (hpa && stopsServing(worst)) {
    return advice(
      `Raise minReplicas of the HorizontalPodAutoscaler ${hpa.name} to 2`,
      `It has scaled the workload to one replica, which no rule can spread. Check again once the second runs.`,
    );
  }
  if (stopsServing(worst)) {
    return advice(
      `Run enough replicas outside each ${survive} to serve without it`,
      `That takes a rule that spreads them, and eligible nodes with room in more than one ${survive}.`,
    );
  }
  if (worst.stranded === 0 && !hasMembers(workload)) {
    return advice(
      'Let its pods be evicted from a lost node',
      'They tolerate the taint node.kubernetes.io/unreachable without a time limit, so they are not replaced. Set tolerationSeconds, or remove that toleration.',
    );
  }
  if (worst.stranded === 0) {
    return advice(
      'Have lost nodes deleted promptly, or take the workload out of the objective',
      "A StatefulSet's pod is replaced only once its node is deleted, and then only where its volume can follow.",
    );
  }
  return advice(
    `Keep room for its replicas outside each ${survive}`,
    'If a rule or a volume holds its replicas, relax that. Otherwise add nodes, or give it a priority above pods that may yield.',
  );
}

/** A change counts only if the workload then survives every loss that the objective names. */
function* meetObjective(subject: FixSubject): Work<Proposal[]> {
  const { view, context, finding, facts } = subject;
  const miss = finding && missOf(finding, context);
  if (!miss) return [];
  const failure = isAffordable(view, miss) ? yield* firstFailure(view, miss, context) : undefined;
  if (!failure) return adviseOn(subject, miss);
  let [losses, latest]: [number, Aftermath | undefined] = [0, undefined];
  subject.requirement = {
    met: `It then survives the loss of any ${miss.objective.survive}.`,
    topologyKey: topologyKeyOf(failure.casualty.domain),
    *isMetIn(changed) {
      latest = undefined;
      if (losses >= MAX_LOSSES) return false;
      latest = yield* firstFailure(changed, miss, context, () => losses++);
      return latest === undefined;
    },
  };
  const proposals = !stopsServing(failure.casualty)
    ? yield* makeRoom(subject, failure, () => latest)
    : facts.wantedReplicas === 1
      ? yield* addReplica(subject)
      : [...(yield* deletePod(subject)), ...(yield* bestOf(subject, spreading(subject)))];
  return successesIn(proposals).length > 0 ? proposals : adviseOn(subject, miss);
}

export const objectiveMissed: Rule = {
  name: 'objective-missed',
  headline: ['misses an objective', 'miss an objective'],
  traits: ['exposure', 'objective'],
  reads: ['survival'],
  holds: ['rollout'],
  hasQualifier: true,
  workload: (facts, context) =>
    missesOf(context, facts.workload).map((miss) => ({
      severity: 'critical',
      summary: describeMiss(miss),
      evidence: evidenceOf(facts, miss),
      qualifier: miss.objective.name,
    })),
  causes,
  fixes: tried(meetObjective),
};
