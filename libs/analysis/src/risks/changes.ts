// Which risks have come, and which have been mended, between two instants.
import { workloadKey, type ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE } from '@bayplan/common';
import { isAtLeast, subjectNameOf, type JudgedFinding } from '../findings';
import { concernsAny, type ChosenNamespaces } from '../inventory';
import { WorkloadFacts } from '../spread';
import type { Ranking } from './rank';

const MAX_LISTED = 10;

interface Standing {
  readonly finding: JudgedFinding;
  readonly isDown: boolean;
}

/** The leading finding of each workload that is down, one failure from that, or warned of. */
function seriousIn({ items }: Ranking): Map<string, Standing> {
  const serious = new Map<string, Standing>();
  for (const item of items) {
    const leads = 'rule' in item ? item.findings : item.concerns.flatMap(({ findings }) => findings.slice(0, 1));
    for (const finding of leads) {
      const key = finding.workload ? workloadKey(finding.workload) : finding.id;
      const counts = item.tier === 'one-failure' || isAtLeast(finding.severity, 'warning');
      if (counts && !serious.has(key)) serious.set(key, { finding, isDown: item.tier === 'down' });
    }
  }
  return serious;
}

const describeAll = (findings: readonly JudgedFinding[]) => ({
  count: findings.length,
  items: findings.slice(0, MAX_LISTED).map((finding) => {
    const { id: findingId, severity, summary } = finding;
    return { findingId, severity, subject: subjectNameOf(finding), summary };
  }),
});

/** A workload that was deleted, or whose trouble took another form, is not mended. `view` is that of `now`. */
export function changesBetween(
  earlier: Ranking,
  now: Ranking,
  view: ClusterView,
  chosen: ChosenNamespaces = EVERY_NAMESPACE,
) {
  const among = (ranking: Ranking) =>
    new Map([...seriousIn(ranking)].filter(([, { finding }]) => concernsAny(view, finding, chosen)));
  const [before, after] = [among(earlier), among(now)];
  const stillRuns = ({ workload, node }: JudgedFinding) =>
    workload ? new WorkloadFacts(view, workload).serving.length > 0 : view.node(node ?? '') !== undefined;
  const hasWorsened = (key: string, { finding, isDown }: Standing) => {
    const was = before.get(key);
    return !was || (isDown && !was.isDown) || !isAtLeast(was.finding.severity, finding.severity);
  };
  return {
    added: describeAll([...after].flatMap(([key, standing]) => (hasWorsened(key, standing) ? standing.finding : []))),
    mended: describeAll(
      [...before].flatMap(([key, { finding }]) => (!after.has(key) && stillRuns(finding) ? finding : [])),
    ),
  };
}
