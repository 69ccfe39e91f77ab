import { SEVERITIES, type JudgedFinding, type RuleCheck } from '../findings';
import { narrowedTo } from '../inventory';
import { domainAt } from './concerns';
import type { Ranking, RankingContext, RiskItem } from './rank';
import { verdictOf } from './verdict';
import { subjectsOf, titleOf, whyOf } from './wording';

const MAX_SUBJECTS = 20;

const domainOf = (item: RiskItem) => ('rule' in item || !('place' in item.cause) ? null : domainAt(item.cause.place));

function describeRisk(item: RiskItem, rules: readonly RuleCheck[]) {
  const { id, tier, severity, findings } = item;
  return {
    id,
    tier,
    severity,
    title: titleOf(item, rules),
    why: whyOf(item),
    domain: domainOf(item),
    subjects: subjectsOf(item, 'in-title')
      .slice(0, MAX_SUBJECTS)
      .map(({ workload, node, pod }) => ({ workload, node, pod })),
    subjectCount: subjectsOf(item).length,
    findingId: findings[0]?.id ?? null,
    findingCount: findings.length,
  };
}

/** The findings of one item, or of those that are set apart for one reason. */
export const findingsUnder = ({ items, setApart }: Ranking, id: string): readonly JudgedFinding[] =>
  id === 'placeholders' || id === 'managed' ? setApart[id] : (items.find((item) => item.id === id)?.findings ?? []);

export function describeRanking(context: RankingContext, ranking: Ranking, limit: number) {
  const { items, setApart } = ranking;
  const all = [...items.map(({ findings }) => findings), setApart.managed, setApart.placeholders].flat();
  const [critical = 0, warning = 0, info = 0] = SEVERITIES.map(
    (wanted) => all.filter(({ severity }) => severity === wanted).length,
  );
  return {
    narrowedTo: context.chosen && narrowedTo(context.view, context.chosen),
    verdict: verdictOf(context, ranking),
    items: items.slice(0, limit).map((item) => describeRisk(item, context.rules)),
    total: items.length,
    setApart: { managed: setApart.managed.length, placeholders: setApart.placeholders.length },
    severities: { critical, warning, info },
  };
}
