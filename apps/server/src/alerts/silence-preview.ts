import { undetailed } from '@bayplan/alerts';
import { rankOf, withoutDetails, type JudgedFinding } from '@bayplan/analysis/findings';
import { mapPage, pageOf } from '@bayplan/answers';
import type { SilencePreview, SilencePreviewQuery } from '@bayplan/api/alerts';
import type { Finding } from '@bayplan/api/findings';
import { matchesList, silenceCovers } from '@bayplan/api/patterns';
import { poolOf, type ClusterView } from '@bayplan/cluster';
import type { NamespaceSet } from '@bayplan/common';

/** `alerted` has the findings of the open alerts, some of which may hold no longer. */
export function previewSilence(
  query: SilencePreviewQuery,
  view: ClusterView,
  findings: readonly JudgedFinding[],
  alerted: readonly Finding[],
  visible: NamespaceSet,
): SilencePreview {
  const alertedIds = new Set(alerted.map(({ id }) => id));
  const all = new Map([...findings.map(withoutDetails), ...alerted].map((finding) => [finding.id, finding]));
  const matched = [...all.values()].filter((finding) => silenceCovers(query, finding));
  const rank = (finding: Finding) => `${alertedIds.has(finding.id) ? 0 : 1}${rankOf(finding)}`;
  const matching = (list: string | undefined, names: Iterable<string>) =>
    list === undefined ? null : [...names].filter((name) => matchesList(list, name)).sort();
  const namespaces = new Set([...view.list('Namespace')].map(({ name }) => name));
  for (const { namespace } of view.workloads()) namespaces.add(namespace);
  return {
    ...mapPage(pageOf(matched, rank, query), (finding) => ({
      ...undetailed(finding),
      hasAlert: alertedIds.has(finding.id),
    })),
    findings: matched.length,
    alerts: matched.filter(({ id }) => alertedIds.has(id)).length,
    namespaces: matching(query.namespace, [...namespaces].filter(visible.has)),
    pools: matching(query.pool, new Set(view.nodes().flatMap((node) => poolOf(node) ?? []))),
  };
}
