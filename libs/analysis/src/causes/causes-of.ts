import { classOf, isSpot, type NodeRecord } from '@bayplan/cluster';
import type { Cause, JudgedFinding } from '../findings';
import { flawsOf } from '../findings/flaws';
import { lossesOf } from '../findings/losses';
import { surgePodOf } from '../findings/surge';
import { WorkloadFacts } from '../findings/workload-facts';
import { bindingReasons, inBindingOrder } from './bindings';
import { crowdingReasons } from './crowding';
import { failureReason, waitingReasons } from './failures';
import { noFitReasons } from './no-fit';
import { causesFrom, tell, type CauseContext, type Reason } from './reason';

export interface Explained {
  readonly causes: readonly Cause[];
  /** The finding's summary, and then how it came about. */
  readonly message: string;
}

type Inquiry = (finding: JudgedFinding, facts: WorkloadFacts, context: CauseContext) => Promise<Reason[]>;

const ofCrowding: Inquiry = async (finding, facts, context) => {
  const { crowding } = finding.evidence;
  return crowding ? crowdingReasons(finding, crowding, facts, context) : [];
};

/** Why the finding's pods did not go to a better class of node. */
const ofNodeClass =
  (isBetter: (node: NodeRecord) => boolean, noneEligible: string): Inquiry =>
  async ({ evidence }, { workload, placement }, context) => {
    const alternatives = placement.eligible.filter(isBetter);
    if (alternatives.length === 0) return [{ code: 'too-few-nodes', certain: true, text: noneEligible }];
    const pods = inBindingOrder(
      placement.replicas.filter(({ name }) => evidence.pods?.includes(name)),
      [],
    );
    return bindingReasons(
      pods,
      pods.length === 1 ? 'it' : 'they',
      { workload, moves: [], eligible: placement.eligible, alternatives, rulesOf: () => [] },
      context,
    );
  };

/** Rules that are absent here say all there is to say in their summaries. */
const INQUIRIES: Readonly<Record<string, Inquiry>> = {
  'node-colocation': ofCrowding,
  'zone-colocation': ofCrowding,
  'domain-colocation': ofCrowding,
  'spread-violated': ofCrowding,
  'quorum-at-risk': ofCrowding,
  'early-spill': ofNodeClass(
    (node) => classOf(node) === 'regular',
    'No regular node is eligible for its newest revision.',
  ),
  'spot-only': ofNodeClass((node) => !isSpot(node), 'Every eligible node is a spot node.'),
  unschedulable: (_finding, { refused }, { view, scheduler, run }) => run(noFitReasons(view, refused, scheduler)),
  'rollout-will-block': (_finding, facts, { view, scheduler, run }) => {
    const surge = surgePodOf(view, facts);
    return run(noFitReasons(view, surge ? [surge] : [], scheduler));
  },
  'replicas-lost': async (_finding, facts, context) => {
    const { view, scheduler, run } = context;
    const losses = lossesOf(context, facts);
    const unplaced = await run(noFitReasons(view, facts.refused, scheduler));
    return [failureReason(view, losses), ...waitingReasons(view, losses), ...unplaced];
  },
};

function reasonsOf(finding: JudgedFinding, context: CauseContext): Promise<Reason[]> | undefined {
  const { view, scheduler, run } = context;
  if (finding.workload) return INQUIRIES[finding.rule]?.(finding, new WorkloadFacts(view, finding.workload), context);
  if (finding.rule !== 'unschedulable') return undefined;
  const pods = (finding.evidence.pods ?? []).flatMap((name) => view.get('Pod', finding.namespace ?? '', name) ?? []);
  return run(noFitReasons(view, pods, scheduler));
}

/** The finding must hold in the context's view. */
export async function causesOf(finding: JudgedFinding, context: CauseContext): Promise<Explained> {
  const { view, past } = context;
  if (finding.rule === 'ineffective-rule' && finding.workload) {
    const flaws = flawsOf(view, new WorkloadFacts(view, finding.workload)).flatMap(({ fault, message }): Reason[] =>
      fault === 'selector-matches-nothing' ? [] : [{ code: fault, certain: true, text: message }],
    );
    return { causes: causesFrom(flaws), message: finding.summary };
  }
  const found = await reasonsOf(finding, context);
  if (!found) return { causes: [], message: finding.summary };
  const text = past
    ? 'What was recorded does not say why.'
    : 'The objects do not show why, and there is no history to replay.';
  const reasons: Reason[] = found.length > 0 ? found : [{ code: 'unknown', certain: false, text }];
  return { causes: causesFrom(reasons), message: `${finding.summary} ${tell(reasons)}` };
}
