import { agree, capitalised, counted, formatCount, listed } from '@bayplan/format';
import { ruleNamed, subjectNameOf, type JudgedFinding, type RuleCheck } from '../findings';
import { BY_NODE, BY_ZONE } from '../spread';
import { DOUBTS } from '../survival';
import { domainName, domainNoun, inDomain } from '../wording';
import type { Concern, Place, SharedCause } from './concerns';
import type { Importance } from './importance';
import type { RiskItem } from './rank';

type Subjects = readonly Pick<JudgedFinding, 'workload' | 'node' | 'pod'>[];

const subjectOf = ({ workload, findings: [first] }: Concern) => first ?? { workload, node: null, pod: null };

/** Each once, the one to read first leading. */
export function subjectsOf(item: RiskItem, which: 'all' | 'in-title' = 'all'): Subjects {
  const all =
    'rule' in item ? item.findings : (which === 'all' ? item.concerns : foremostOf(item.concerns)).map(subjectOf);
  return [...new Map(all.map((subject) => [`${subject.workload?.kind} ${subjectNameOf(subject)}`, subject])).values()];
}

/** "shop/web has", or "3 workloads have". */
function claim(subjects: Subjects, ofOne: string, ofSeveral: string): string {
  const [first] = subjects;
  if (first && subjects.length === 1) return `${subjectNameOf(first)} ${ofOne}`;
  const noun = subjects.every(({ node }) => node) ? 'node' : subjects.every(({ pod }) => pod) ? 'pod' : 'workload';
  return `${counted(subjects.length, noun)} ${ofSeveral}`;
}

const claimOf = (concerns: readonly Concern[], ofOne: string, ofSeveral: string) =>
  claim(concerns.map(subjectOf), ofOne, ofSeveral);

const nameOfPlace = ({ topologyKey, name }: Place, isSpot = false) =>
  `${isSpot ? 'the spot node ' : ''}${domainName(topologyKey, name)}`;

const inPlace = (place: Place, isSpot = false) =>
  isSpot ? `on ${nameOfPlace(place, true)}` : inDomain(place.topologyKey, place.name);

function titleOfDown(cause: SharedCause, down: readonly Concern[]): string {
  const what = down.every(({ loses }) => loses === 'majority')
    ? claimOf(down, 'has lost its majority', 'have lost their majority')
    : claimOf(down, 'is down', 'are down');
  if (cause.type === 'failure') return `${what}: ${nameOfPlace(cause.place)} failed`;
  const pods = `${agree(down.length, 'its', 'their')} pods`;
  const traits = down[0]?.findings[0]?.traits ?? [];
  if (traits.includes('pending')) return `${what}: ${pods} get no node`;
  return `${what}: ${pods} ${traits.includes('failing') ? 'fail or cannot start' : 'are not Ready'}`;
}

function titleOfSinglePoint(place: Place, exposed: readonly Concern[]): string {
  const isSpot = exposed.some(({ isOnSpot }) => isOnSpot);
  const all = (test: (concern: Concern) => boolean) => exposed.every((each) => each.findings.length > 0 && test(each));
  if (all(({ findings }) => findings.some(({ traits }) => traits.includes('siblings'))))
    return `${claimOf(exposed, 'and its siblings are', 'and their siblings are')} all ${inPlace(place, isSpot)}`;
  if (all(({ loses }) => loses === 'all'))
    return `${claimOf(exposed, 'has', 'have')} every replica ${inPlace(place, isSpot)}`;
  const harm = all(({ loses }) => loses === 'majority')
    ? claimOf(exposed, 'would lose its majority', 'would lose their majority')
    : claimOf(exposed, 'would go down', 'would go down');
  return `${harm} with ${nameOfPlace(place, isSpot)}`;
}

const isOnlyPreempted = ({ cause, findings }: Concern) => cause.type === 'single-point' && findings.length === 0;

/** The concerns that give the item its tier and its title. */
function foremostOf(concerns: readonly Concern[]): Concern[] {
  const worst = concerns.filter(({ state }) => state === concerns[0]?.state);
  const direct = worst.filter((concern) => !isOnlyPreempted(concern));
  return direct.length > 0 ? direct : worst;
}

const NOT_READY = ['has replicas that are not Ready', 'have replicas that are not Ready'] as const;

export function titleOf(item: RiskItem, rules: readonly RuleCheck[]): string {
  if ('rule' in item) return claim(subjectsOf(item), ...item.rule.headline);
  const [{ cause, tier }, foremost] = [item, foremostOf(item.concerns)];
  if (tier === 'down') return titleOfDown(cause, foremost);
  switch (cause.type) {
    case 'objective':
      return `${item.concerns.length > 1 ? `${counted(item.toll, 'workload')} miss` : claimOf(item.concerns, 'misses', 'miss')} the objective ${cause.name}`;
    case 'single-replica':
      return foremost.length === 1
        ? `${claimOf(foremost, 'has', 'have')} a single replica${foremost[0]?.isOnSpot ? ', on a spot node' : ''}`
        : `${counted(foremost.length, 'important workload')} have a single replica`;
    case 'failure':
      return `${claimOf(foremost, 'has', 'have')} lost replicas: ${nameOfPlace(cause.place)} failed`;
    case 'single-point':
      if (tier === 'one-failure') return titleOfSinglePoint(cause.place, foremost);
      return `${claimOf(foremost, 'has', 'have')} too many replicas ${inPlace(cause.place, foremost[0]?.isOnSpot)}`;
    case 'no-room':
    case 'subject': {
      const lead = foremost[0]?.findings.find(({ traits }) => !traits.includes('objective'));
      return claimOf(foremost, ...(ruleNamed(rules, lead?.rule ?? '')?.headline ?? NOT_READY));
    }
  }
}

/** "It", "2 of them", or "They". */
const someOfThem = (count: number, total: number) =>
  total === 1 ? 'It' : count === total ? 'They' : `${formatCount(count)} of them`;

function describeOutlooks(exposed: readonly Concern[]): string[] {
  const countOf = (outlook: Concern['outlook']) => exposed.filter((concern) => concern.outlook === outlook).length;
  const sentence = (outlook: Concern['outlook'], text: string) =>
    countOf(outlook) > 0 ? [`${someOfThem(countOf(outlook), exposed.length)} ${text}.`] : [];
  const more =
    countOf('autoscaler') > 0 ? `, and so would ${formatCount(countOf('autoscaler'))} more ${DOUBTS.autoscaler}` : '';
  const lasting = [
    ...(countOf('stays-down') > 0
      ? sentence('stays-down', `would stay down${more}`)
      : sentence('autoscaler', `would stay down ${DOUBTS.autoscaler}`)),
    ...sentence('unchecked', 'might stay down: that has not been checked'),
  ];
  return lasting.length > 0 ? lasting : sentence('comes-back', 'would be down until replacements are Ready');
}

function describeMarks({ objective, priority, hasBudget, hasService }: Importance): string[] {
  return [
    objective !== undefined && `the objective ${objective}`,
    priority && (priority.className ? `the priority class ${priority.className}` : `a priority of ${priority.value}`),
    hasBudget && 'a disruption budget',
    hasService && 'a Service',
  ].filter((mark) => typeof mark === 'string');
}

function describeImportance(cause: SharedCause, concerns: readonly Concern[]): string[] {
  const [first] = concerns;
  const untold = cause.type === 'objective' ? { objective: undefined } : {};
  const marks = first?.importance ? describeMarks({ ...first.importance, ...untold }) : [];
  if (!first || marks.length === 0) return [];
  const who = concerns.length === 1 ? 'It' : subjectNameOf(subjectOf(first));
  return [`${who} has ${listed(marks, Infinity)}.`];
}

function describeFailure(cause: SharedCause, exposed: readonly Concern[]): string {
  const spot = exposed.filter(({ isOnSpot }) => isOnSpot).length;
  if (cause.type === 'single-replica') {
    const onSpot =
      exposed.length > 1 && spot > 0
        ? ` ${someOfThem(spot, exposed.length)} ${agree(spot, 'runs', 'run')} on spot capacity.`
        : '';
    return `Losing or draining one node interrupts ${agree(exposed.length, 'it', 'each')}.${onSpot}`;
  }
  if (cause.type !== 'single-point') {
    const whom = exposed.length === 1 ? 'it' : listed(exposed.map((concern) => subjectNameOf(subjectOf(concern))));
    return `One ${cause.type === 'objective' ? '' : 'more '}failure would stop ${whom}.`;
  }
  if (spot > 0) return 'The provider can take that node back at any time.';
  const { topologyKey } = cause.place;
  const noun = topologyKey === BY_NODE.key || topologyKey === BY_ZONE.key ? domainNoun(topologyKey) : 'such domain';
  const how = exposed.every(({ findings }) => findings.length === 0)
    ? ', since its pods would preempt the replicas'
    : '';
  return `The failure of one ${noun} is enough${how}.`;
}

function describeOthers(cause: SharedCause, others: readonly Concern[]): string[] {
  if (others.length === 0) return [];
  const preempted = others.filter(isOnlyPreempted).length;
  if (preempted > 0) {
    const rest = others.filter((concern) => !isOnlyPreempted(concern));
    return [
      `The displaced pods would preempt the replicas of ${counted(preempted, 'more workload')}.`,
      ...describeOthers(cause, rest),
    ];
  }
  const more = `${formatCount(others.length)} more`;
  if (cause.type === 'single-point') return [`${more} would lose too large a share.`];
  if (cause.type === 'objective') return [`${more} ${agree(others.length, 'misses', 'miss')} it too.`];
  return [`${more} ${agree(others.length, 'is', 'are')} short of replicas.`];
}

function describeToll({ cause, tier, toll, concerns }: Extract<RiskItem, { toll: number }>): string[] {
  const more = toll - concerns.length;
  if (more <= 0) return [];
  if (cause.type === 'objective')
    return [`${counted(more, 'other that misses it is', 'others that miss it are')} in other items.`];
  return tier === 'one-failure'
    ? [`Counting other items, that loss would stop ${counted(toll, 'workload')} in all.`]
    : [];
}

function describeDepartures(concerns: readonly Concern[]): string[] {
  const going = concerns.flatMap(({ departure }) => departure ?? []);
  if (!going[0]) return [];
  if (concerns[0]?.cause.type === 'single-point' || concerns.length === 1) return [`The node ${going[0].predicate}.`];
  const where = agree(going.length, 'is on a node that is', 'are on nodes that are');
  return [`${someOfThem(going.length, concerns.length)} ${where} about to go, or may be removed.`];
}

/** Why the item ranks where it does. */
export function whyOf(item: RiskItem): string {
  if ('rule' in item) {
    return item.tier === 'hygiene' ? 'A matter of good practice.' : 'Nothing is down because of it.';
  }
  const { cause, tier, concerns } = item;
  const foremost = foremostOf(concerns);
  const subject = capitalised(agree(foremost.length, 'it', 'they'));
  const lead =
    tier === 'down'
      ? [`${subject} ${agree(foremost.length, 'does', 'do')} not serve now.`]
      : tier === 'one-failure'
        ? [describeFailure(cause, foremost), ...describeOutlooks(foremost)]
        : cause.type === 'objective'
          ? [`${subject} would keep serving after the loss, with fewer replicas.`]
          : foremost[0]?.state === 'short'
            ? [`${subject} still ${agree(foremost.length, 'serves', 'serve')}.`]
            : ['One failure would take too large a share of the replicas.'];
  return [
    ...lead,
    ...describeDepartures(foremost),
    ...describeImportance(cause, concerns),
    ...describeOthers(
      cause,
      concerns.filter((concern) => !foremost.includes(concern)),
    ),
    ...describeToll(item),
  ].join(' ');
}
