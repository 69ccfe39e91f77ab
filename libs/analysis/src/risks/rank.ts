// Turns findings into a short list, in the order in which to take them.
import { priorityOf, workloadKey, type ClusterView, type WorkloadRef } from '@bayplan/cluster';
import { addToGroup, compareText, EVERY_NAMESPACE, groupBy, sumOf, type Work } from '@bayplan/common';
import type { SchedulerConfig } from '@bayplan/scheduler';
import {
  isAtLeast,
  lossKey,
  ruleNamed,
  SEVERITIES,
  staysDown,
  stopsServing,
  subjectKey,
  subjectOfFinding,
  type Casualty,
  type JudgedFinding,
  type RuleCheck,
  type Severity,
} from '../findings';
import { concernsAny, takesWorkload, type ChosenNamespaces } from '../inventory';
import { BY_NODE, BY_ZONE } from '../spread';
import {
  concernsOf,
  domainAt,
  isSpotNode,
  outlookOf,
  placeOf,
  type Concern,
  type Setting,
  type SharedCause,
} from './concerns';
import { withDepartures } from './departures';
import { fallsIn, type Fall } from './fallen';
import { importanceOf, weightOf } from './importance';
import { whySetApart, type SetApart } from './set-apart';

/** In order. */
export const TIERS = ['down', 'one-failure', 'other', 'hygiene'] as const;
export type Tier = (typeof TIERS)[number];

interface Ranked {
  /** The same for as long as its cause lasts. */
  readonly id: string;
  readonly tier: Tier;
  readonly severity: Severity;
  /** The one to read first leads. */
  readonly findings: readonly JudgedFinding[];
  readonly score: number;
}

/** Either concerns that share a cause, weightiest first, or the remaining findings of one rule. */
export type RiskItem =
  | (Ranked & { readonly cause: SharedCause; readonly concerns: readonly Concern[]; readonly toll: number })
  | (Ranked & { readonly rule: RuleCheck });

export interface Ranking {
  readonly items: readonly RiskItem[];
  readonly setApart: Readonly<Record<SetApart, readonly JudgedFinding[]>>;
  /** What would be among the items, if the user could change it. */
  readonly managedItems: readonly RiskItem[];
}

export interface RankingContext extends Setting {
  readonly rules: readonly RuleCheck[];
  readonly scheduler?: SchedulerConfig;
  /** The default is the whole cluster. */
  readonly chosen?: ChosenNamespaces | undefined;
}

/** How much likelier one is to fail than a zone. A spot node is taken back as a matter of routine. */
const LIKELIHOOD = { spot: 6, node: 2, domain: 1.5, zone: 1 };
/** On top of that, for a node that is about to go, and for one that its autoscaler may remove. */
const DEPARTURE = { decided: 4, possible: 2 };
const LOSS = { all: 1, majority: 1, 'only-replica': 0.25, share: 0.1 };
/** An outage that ends by itself weighs less than one that does not. */
const LASTING = { 'stays-down': 3, autoscaler: 1.5, unchecked: 1.5, 'comes-back': 1 };

function likelihoodOf({ cause, state, isOnSpot }: Concern): number {
  if (state === 'down' || state === 'short') return LIKELIHOOD.spot;
  if (isOnSpot) return LIKELIHOOD.spot;
  if (cause.type !== 'single-point' || cause.place.topologyKey === BY_NODE.key) return LIKELIHOOD.node;
  return cause.place.topologyKey === BY_ZONE.key ? LIKELIHOOD.zone : LIKELIHOOD.domain;
}

const scoreOf = (concern: Concern) =>
  LOSS[concern.loses ?? 'share'] *
  LASTING[concern.outlook ?? 'comes-back'] *
  likelihoodOf(concern) *
  (concern.departure ? DEPARTURE[concern.departure.isDecided ? 'decided' : 'possible'] : 1) *
  (concern.importance ? weightOf(concern.importance) : 1);

const TIER_OF = { down: 'down', exposed: 'one-failure', short: 'other', other: 'other' } as const;

const tierRank = ({ state }: Concern) => TIERS.indexOf(TIER_OF[state]);

const worstSeverity = (severities: readonly Severity[]): Severity =>
  SEVERITIES.find((severity) => severities.includes(severity)) ?? 'info';

function idOf(cause: SharedCause, concerns: readonly Concern[]): string {
  if (cause.type === 'single-replica') return cause.type;
  if ('place' in cause) {
    const { topologyKey, name } = cause.place;
    const key = domainAt(cause.place)?.type ?? topologyKey;
    return `${cause.type === 'failure' ? 'failed-' : ''}${key}:${name}`;
  }
  // A scheduler's message is too long for a link.
  const [first] = concerns.flatMap(({ findings }) => findings[0]?.id ?? []).sort();
  return cause.type === 'no-room' ? `${cause.type}:${first}` : `${cause.type}:${cause.name}`;
}

/** How many workloads the loss of the item's node or zone would stop, as far as that was simulated, or how many miss its objective. */
function tollOf(
  { survival, chosen = EVERY_NAMESPACE }: RankingContext,
  cause: SharedCause,
  all: readonly Concern[],
): number {
  if (cause.type === 'objective') {
    const isMiss = ({ id, traits }: JudgedFinding) => traits.includes('objective') && id.endsWith(`:${cause.name}`);
    return all.filter(({ findings }) => findings.some(isMiss)).length;
  }
  const domain = cause.type === 'single-point' ? domainAt(cause.place) : null;
  const casualties = (domain && survival.casualties.get(lossKey(domain))) ?? [];
  return casualties.filter((casualty) => stopsServing(casualty) && takesWorkload(chosen, casualty.workload)).length;
}

function itemOf(context: RankingContext, group: readonly Concern[], all: readonly Concern[]): RiskItem[] {
  const nameOf = ({ workload }: Concern) => (workload ? workloadKey(workload) : '');
  const concerns = group.toSorted(
    (a, b) => tierRank(a) - tierRank(b) || scoreOf(b) - scoreOf(a) || compareText(nameOf(a), nameOf(b)),
  );
  const findings = concerns.flatMap((concern) => concern.findings);
  const lasts = concerns.some(({ outlook }) => outlook === 'stays-down');
  return concerns.slice(0, 1).map(({ cause, state }) => ({
    id: idOf(cause, concerns),
    tier: TIER_OF[state],
    severity: worstSeverity([
      ...findings.map(({ severity }) => severity),
      state === 'down' ? 'critical' : lasts ? 'warning' : 'info',
    ]),
    findings,
    score: sumOf(concerns, scoreOf),
    cause,
    concerns,
    toll: tollOf(context, cause, all),
  }));
}

function priorityOfSubject(view: ClusterView, { workload }: JudgedFinding): number {
  const [pod] = workload ? view.podsOf(workload) : [];
  return pod ? priorityOf(pod) : 0;
}

function* itemsOfRules({ view, rules }: RankingContext, notes: readonly JudgedFinding[]): Work<RiskItem[]> {
  const items: RiskItem[] = [];
  const isSerious = ({ severity }: JudgedFinding) => isAtLeast(severity, 'warning');
  for (const [id, own] of groupBy(notes, (finding) => `${isSerious(finding) ? 'rule' : 'notes'}:${finding.rule}`)) {
    const rule = ruleNamed(rules, own[0]?.rule ?? '');
    if (!rule) continue;
    const priorities = new Map(own.map((finding) => [finding, priorityOfSubject(view, finding)]));
    const findings = own.toSorted(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        (priorities.get(b) ?? 0) - (priorities.get(a) ?? 0),
    );
    const severity = findings[0]?.severity ?? 'info';
    const tier = rule.isHygiene && severity === 'info' ? 'hygiene' : 'other';
    // However many they are, they come after a concern of the same severity.
    items.push({ id, tier, severity, findings, score: -1 / findings.length, rule });
    yield;
  }
  return items;
}

/** A loss can also stop a well-spread workload, where displaced pods preempt all its replicas. No finding says so. */
function preemptedOutright(
  { view, survival }: Setting,
  takes: (workload: WorkloadRef) => boolean,
  known: readonly Concern[],
) {
  const seen = new Set(
    known.flatMap(({ state, workload }) => (state !== 'other' && workload ? workloadKey(workload) : [])),
  );
  const nodesFirst = (a: Casualty, b: Casualty) => compareText(a.domain.type, b.domain.type);
  return [...survival.casualties.values()]
    .flat()
    .sort(nodesFirst)
    .flatMap((casualty): Concern[] => {
      const { workload, domain, preempted, replicasBefore, needed } = casualty;
      if (preempted === 0 || replicasBefore < 2 || !staysDown(casualty)) return [];
      if (seen.has(workloadKey(workload)) || view.podsOf(workload).size === 0 || !takes(workload)) return [];
      seen.add(workloadKey(workload));
      const place = placeOf(domain);
      return [
        {
          cause: { type: 'single-point', place },
          state: 'exposed',
          loses: needed > 1 ? 'majority' : 'all',
          outlook: outlookOf(casualty),
          isOnSpot: isSpotNode(view, place),
          workload,
          importance: importanceOf(view, workload, survival),
          findings: [],
        },
      ];
    });
}

/** Among what is down or exposed, a warning can outweigh a critical item, but a note comes last. */
const severityRank = ({ tier, severity }: RiskItem) =>
  tier === 'other' ? SEVERITIES.indexOf(severity) : Number(severity === 'info');

const inOrder = (a: RiskItem, b: RiskItem) =>
  TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier) ||
  severityRank(a) - severityRank(b) ||
  b.score - a.score ||
  compareText(a.id, b.id);

const itemsOf = (context: RankingContext, concerns: readonly Concern[]) =>
  [...groupBy(concerns, ({ cause }) => JSON.stringify(cause)).values()].flatMap((group) =>
    itemOf(context, group, concerns),
  );

/** Every finding ends up in exactly one item, or is set apart. `findings` are worst first. */
export function* rankRisks(context: RankingContext, findings: readonly JudgedFinding[]): Work<Ranking> {
  const { view, chosen = EVERY_NAMESPACE } = context;
  const bySubject = new Map<string, JudgedFinding[]>();
  for (const finding of findings) {
    const subject = concernsAny(view, finding, chosen) ? subjectOfFinding(finding) : undefined;
    if (subject) addToGroup(bySubject, subjectKey(subject), finding);
    yield;
  }
  const falls = new Map<string, Fall>();
  for (const fall of yield* fallsIn(view)) {
    const key = subjectKey({ type: 'workload', workload: fall.workload });
    if (!takesWorkload(chosen, fall.workload)) continue;
    falls.set(key, fall);
    bySubject.set(key, bySubject.get(key) ?? []);
  }
  const setApart: Record<SetApart, JudgedFinding[]> = { placeholders: [], managed: [] };
  const [own, managed, notes]: [Concern[], Concern[], JudgedFinding[]] = [[], [], []];
  for (const [key, ofSubject] of bySubject) {
    const fall = falls.get(key);
    const workload = ofSubject[0]?.workload ?? fall?.workload;
    const why = workload ? whySetApart(view, workload) : undefined;
    const found = why === 'placeholders' ? undefined : concernsOf(context, ofSubject, fall);
    // Whoever manages it, people need to know what is down.
    if (found && (!why || found.concerns.some(({ state }) => state === 'down'))) {
      own.push(...found.concerns);
      notes.push(...found.notes);
    } else if (why) {
      setApart[why].push(...ofSubject);
      managed.push(...(found?.concerns ?? []));
    }
    yield;
  }
  const isOwn = (workload: WorkloadRef) => takesWorkload(chosen, workload) && !whySetApart(view, workload);
  const concerns = [...own, ...preemptedOutright(context, isOwn, own)];
  const items = [
    ...itemsOf(context, yield* withDepartures(view, concerns, scoreOf, context.scheduler)),
    ...(yield* itemsOfRules(context, notes)),
  ];
  return { items: items.sort(inOrder), setApart, managedItems: itemsOf(context, managed).sort(inOrder) };
}
