import { isAtLeast, rankOf, subjectNameOf, withoutDetails, type JudgedFinding } from '@bayplan/analysis/findings';
import { chooseNamespaces, concernsAny } from '@bayplan/analysis/inventory';
import { findingsUnder } from '@bayplan/analysis/risks';
import type { FindingsQuery } from '@bayplan/api/findings-query';
import { workloadKey } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';
import type { AnswerFunctions } from './context';
import { sortedPageOf, type Order } from './paging';
import { rankingOf } from './risks';
import { sift } from './sift';

const subjectKindOf = ({ workload, node }: JudgedFinding) => workload?.kind ?? (node ? 'Node' : 'Pod');

const ORDERS: Record<NonNullable<FindingsQuery['sort']>, Order<JudgedFinding> | undefined> = {
  severity: undefined,
  subject: { sort: 'subject', valueOf: subjectNameOf },
  rule: { sort: 'rule', valueOf: ({ rule }) => rule },
};

/** Without what may be another team's name, which a search could otherwise spell out. */
const searchable = (summary: string, visible: NamespaceSet) =>
  visible.isAll
    ? summary
    : summary.replaceAll(/(?<![\w./-])([a-z\d-]+)\/\S+/g, (key, namespace: string) =>
        visible.has(namespace) ? key : '',
      );

function siftFindings(
  findings: readonly JudgedFinding[],
  query: FindingsQuery,
  isChosen: (finding: JudgedFinding) => boolean,
  visible: NamespaceSet,
) {
  const { severity = 'info', workload, node } = query;
  const text = query.text?.toLowerCase();
  const passes = (finding: JudgedFinding) =>
    isAtLeast(finding.severity, severity) &&
    (!workload || (finding.workload !== null && workloadKey(finding.workload) === workload)) &&
    (!node || finding.node === node || finding.evidence.nodes?.includes(node) === true) &&
    (!text ||
      `${subjectNameOf(finding)} ${finding.rule} ${searchable(finding.summary, visible)}`.toLowerCase().includes(text));
  return sift(findings, passes, {
    bySeverity: [query.exactSeverity, (finding) => finding.severity],
    byRule: [query.rule, ({ rule }) => rule],
    byNamespace: [isChosen, ({ namespace }) => namespace],
    byKind: [query.kind, subjectKindOf],
  });
}

export const FINDINGS_ANSWERS = {
  async findings(context, query) {
    const [{ findings, withDetails, run, visible }, { risk }] = [context, query];
    const chosen = chooseNamespaces(context, query);
    const all = risk ? findingsUnder((await rankingOf(context, chosen)).ranking, risk) : await findings();
    const view = context.view.fork();
    const among = visible.isAll ? all : all.filter((finding) => concernsAny(view, finding, visible));
    const { matching, counts } = await run(
      siftFindings(among, query, (finding) => concernsAny(view, finding, chosen), visible),
    );
    const { items, next } = await run(sortedPageOf(matching, rankOf, ORDERS[query.sort ?? 'severity'], query));
    return {
      items: query.details === 'false' ? items.map(withoutDetails) : await withDetails(items),
      next,
      ...(query.counts === 'true' && { counts }),
    };
  },
} satisfies AnswerFunctions;
