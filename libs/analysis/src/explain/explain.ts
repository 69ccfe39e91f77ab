import {
  isFinished,
  isForFargate,
  objectKey,
  unbound,
  type ClusterView,
  type NodeRecord,
  type PodRecord,
} from '@bayplan/cluster';
import { NotFoundError, type Work } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { describeRefusal, type SchedulerConfig } from '@bayplan/scheduler';
import { DEFAULT_RULE_SETTINGS } from '../findings';
import { nearestMisses, obstaclesOn } from '../fixes';
import { attemptReconstruction, type Attempt, type ScrapedPast } from '../reconstruction';
import type { FixContext } from '../trials';
import { contradictionOf } from './contradiction';
import type { ExplainedNode, ExplainedPreemption, Explanation } from './explanation';
import { funnelOf } from './funnel';
import { currentHeadline, pluginOf, recordedHeadline, type Headline } from './headline';
import { pastPreemptionBy, preemptorOf, type Evidence, type PastPreemption, type Preemptor } from './past-preemption';
import { expectedPreemption } from './preemption';
import { recordedDecisionOf, type RecordedDecision } from './recorded-decision';
import { remediesFor } from './remedies';
import { replayDecision, type ReplayedDecision } from './replayed-decision';
import { scaleUpFor } from './scale-up';
import { nodesJoinedLater, proofFromTimestamps } from './timestamps';
import {
  CONTRADICTION_CAVEAT,
  describeProof,
  describeSelfCheck,
  modelCaveats,
  replayCaveats,
} from './wording/evidence';
import { describePreemptor, preemptionNotes, type AnyPreemption } from './wording/preemption';
import { describeAttempt } from './wording/reconstruction';
import { summarise } from './wording/summary';

const MAX_NEAREST_MISSES = 3;
const STAGES = { preempts: 'expected', waits: 'waiting', happened: 'done' } as const;

/** What remedies need besides the cluster: where their commands point, and the rules that judge their side effects. */
type Fixing = Pick<FixContext, 'kubectlTarget' | 'rules' | 'settings'>;

/** The pod to explain, and what is known of it before the model runs. */
interface Subject {
  /** The cluster now, or at the instant that was asked for. */
  readonly view: ClusterView;
  readonly pod: PodRecord;
  readonly config: SchedulerConfig;
  readonly preemption: PastPreemption | undefined;
  readonly preemptor: Preemptor | undefined;
  readonly fixing: Fixing;
}

function* nodesOf({ decision }: ReplayedDecision): Work<ExplainedNode[]> {
  const nodes: ExplainedNode[] = [];
  for (const { name, feasible, failedPlugin = null, reasons, scores, total } of decision.nodes) {
    const refusals = (feasible ? [] : obstaclesOn(decision, name)).map((refusal) => ({
      plugin: refusal.plugin,
      message: describeRefusal(refusal),
    }));
    nodes.push({ name, feasible, failedPlugin, reasons: [...reasons], refusals, scores, total });
    yield;
  }
  return nodes;
}

function statusOf(today: ClusterView, pod: PodRecord): Explanation['status'] {
  if (today.get('Pod', pod.namespace, pod.name)?.uid !== pod.uid) return 'deleted';
  if (pod.node) return 'bound';
  return pod.spec.schedulingGates ? 'gated' : 'pending';
}

const arrivals = (nodes: readonly NodeRecord[]) =>
  nodes.map(({ name, createdAt }) => ({ name, createdAt: formatTime(createdAt) }));

function victimsField(preemption: AnyPreemption | undefined): ExplainedPreemption | null {
  if (!preemption || !('victims' in preemption)) return null;
  const { outcome, node, victims } = preemption;
  return { stage: STAGES[outcome], node, victims: victims.map(objectKey), victimUids: victims.map(({ uid }) => uid) };
}

function preemptorField({ pod: victim, preemptor }: Subject): Explanation['preemptedBy'] {
  if (!preemptor) return null;
  const message = describePreemptor(victim, preemptor);
  if ('pod' in preemptor) return { pod: objectKey(preemptor.pod), uid: preemptor.pod.uid, message };
  return { pod: null, uid: preemptor.type === 'unseen' ? preemptor.uid : null, message };
}

/** What every explanation has, whatever its basis. */
function* common(
  subject: Subject,
  replayed: ReplayedDecision,
  headline: Headline,
  preemption: AnyPreemption | undefined = subject.preemption,
): Work<Explanation> {
  const { view, pod } = subject;
  const { best, message = null, version, approximate, profile } = replayed.decision;
  return {
    pod: objectKey(pod),
    uid: pod.uid,
    status: statusOf(view, pod),
    basis: 'current',
    summary: summarise(replayed, headline, preemption),
    decidingPlugin: pluginOf(headline) ?? null,
    node: pod.node ?? null,
    boundAt: formatTime(pod.scheduledAt),
    best: [...best],
    message,
    schedulerMessage: pod.refusal?.message || null,
    joinedLater: [],
    evidence: [],
    reconstructed: [],
    agreement: null,
    funnel: funnelOf(replayed),
    nearestMisses: [],
    remedies: [],
    preemption: victimsField(preemption),
    preemptionNotes: preemptionNotes(pod, preemption),
    preemptedBy: preemptorField(subject),
    scaleUp: null,
    model: { version, approximate, profile },
    caveats: modelCaveats(replayed.decision),
    nodes: yield* nodesOf(replayed),
  };
}

/** No scheduler chose the node, so there is no decision to reconstruct. */
function* explainBypass(subject: Subject, node: string): Work<Explanation> {
  const { view, pod, config } = subject;
  const replayed = yield* replayDecision(view, unbound(pod), config);
  return yield* common(subject, replayed, { type: pod.mirror ? 'static' : 'named-node', node });
}

/** Where the pod would go if it were placed again. */
function* explainUnrecorded(subject: Subject, attempt: Work<Attempt> | undefined): Work<Explanation> {
  const { view, pod, config } = subject;
  const replayed = yield* replayDecision(view, unbound(pod), config);
  const nearest =
    replayed.decision.best.length === 0 ? yield* nearestMisses(view, replayed.pod, replayed.decision) : [];
  const explanation = yield* common(
    subject,
    replayed,
    currentHeadline(replayed, pod, { nearest: nearest[0]?.node.name }),
  );
  const proof = yield* proofFromTimestamps(view, pod);
  return {
    ...explanation,
    joinedLater: arrivals(nodesJoinedLater(proof)),
    evidence: describeProof(proof),
    reconstructed: attempt ? describeAttempt(yield* attempt) : [],
  };
}

function* explainUnbound(subject: Subject): Work<Explanation> {
  const { view, pod, config } = subject;
  const replayed = yield* replayDecision(view, pod, config);
  const { best, nodes } = replayed.decision;
  const hasEnded = statusOf(view, pod) === 'deleted' || isFinished(pod);
  if (hasEnded || isForFargate(pod.spec)) {
    return yield* common(subject, replayed, currentHeadline(replayed, pod, { hasEnded }));
  }
  const contradiction = contradictionOf(replayed);
  const isStuck = best.length === 0 && nodes.length > 0;
  const nearest = isStuck ? yield* nearestMisses(view, replayed.pod, replayed.decision) : [];
  const preemption = isStuck ? yield* expectedPreemption(replayed, contradiction) : undefined;
  const headline = currentHeadline(replayed, pod, { nearest: nearest[0]?.node.name, contradiction });
  const explanation = yield* common(subject, replayed, headline, preemption);
  // Room is already being made for a pod that waits for its victims.
  if (preemption?.outcome === 'waits') return explanation;
  if (contradiction) explanation.caveats.unshift(CONTRADICTION_CAVEAT);
  if (contradiction?.hasUnseenReason) return explanation;
  // Autoscalers leave a pod alone for which the scheduler makes room.
  if (best.length === 0 && !explanation.preemption && !pod.spec.schedulingGates) {
    explanation.scaleUp = scaleUpFor(view, pod, config);
  }
  if (!isStuck || explanation.scaleUp?.answer === 'on-its-way') return explanation;
  const remedies = yield* remediesFor(pod, nearest, { ...subject.fixing, view, scheduler: config });
  return { ...explanation, nearestMisses: nearest.slice(0, MAX_NEAREST_MISSES).map(({ node }) => node.name), remedies };
}

function* explainBinding(subject: Subject, replay: Work<RecordedDecision>): Work<Explanation> {
  const recorded = yield* replay;
  const { binding, cluster, replayed, check } = recorded;
  const explanation = yield* common(subject, replayed, recordedHeadline(replayed, binding.pod.node ?? ''));
  return {
    ...explanation,
    basis: 'recorded',
    boundAt: formatTime(binding.time),
    joinedLater: arrivals(subject.view.nodes().filter(({ name }) => !cluster.node(name))),
    agreement: { outcome: check.outcome, message: describeSelfCheck(recorded) },
    caveats: [...explanation.caveats, ...replayCaveats(recorded)],
  };
}

/**
 * Finds a pod, deleted or not, and gives the work that explains it: from the cluster as the scheduler saw it where
 * its binding was recorded, else from the view. The view must not change meanwhile.
 */
export async function explainPod(
  { view, past, scraped }: Evidence & { readonly scraped?: ScrapedPast | undefined },
  wanted: { readonly namespace: string; readonly name: string; readonly uid?: string },
  config: SchedulerConfig,
  fixing: Fixing = { rules: [], settings: DEFAULT_RULE_SETTINGS },
): Promise<Work<Explanation>> {
  const present = view.get('Pod', wanted.namespace, wanted.name);
  const pod = present && (wanted.uid ?? present.uid) === present.uid ? present : await past?.lastSeen(wanted);
  if (!pod)
    throw new NotFoundError(
      `There is no pod ${JSON.stringify(objectKey(wanted))}${past ? ', now or in the history' : ''}.`,
    );
  const [preemption, preemptor] = await Promise.all([
    pod.node || pod !== present ? pastPreemptionBy(pod, { view, past }) : undefined,
    preemptorOf(pod, { view, past }),
  ]);
  const subject = { view, pod, config, preemption, preemptor, fixing };
  if (!pod.node) return explainUnbound(subject);
  if (pod.mirror) return explainBypass(subject, pod.node);
  const replay = await recordedDecisionOf(pod, past, config);
  if (replay) return explainBinding(subject, replay);
  const created = await past?.asCreated(pod);
  if (created?.node) return explainBypass(subject, pod.node);
  const attempt = scraped && (await attemptReconstruction(view, pod, scraped, { scheduler: config }));
  return explainUnrecorded(subject, attempt);
}
