import type { Silence, SilenceMatch } from '@bayplan/api/alerts';
import type { Finding } from '@bayplan/api/findings';
import { useCluster } from '../data/cluster';
import { useAllPages } from '../data/use-api';
import { workloadKeyOf } from '../url/subject';

/** The value that each field of a silence must have to cover this finding. */
export const matchOf = ({ id, rule, namespace, workload }: Finding) => ({
  finding: id,
  rule: rule as SilenceMatch['rule'],
  namespace: namespace ?? undefined,
  workload: workload ? workloadKeyOf(workload) : undefined,
});

export function describeMatch({ finding, rule, workload, namespace }: SilenceMatch): string {
  const parts = [
    finding && `the finding ${finding}`,
    rule,
    workload && `on ${workload}`,
    namespace && `in ${namespace}`,
  ].filter(Boolean);
  if (parts.length === 0) return 'Every alert of the cluster';
  return finding ? `Alerts of ${parts.join(' ')}` : `Every alert ${rule ? 'of ' : ''}${parts.join(' ')}`;
}

/** Silences are the present's, whatever instant is being viewed. */
export function useSilences() {
  const isFile = useCluster().status.origin === 'file';
  const list = useAllPages('silences', () => (isFile ? undefined : { at: undefined }), { topics: [], pollMs: 10_000 });
  function covering(finding: Finding): Silence[] {
    const values: Record<string, string | undefined> = matchOf(finding);
    return (list.data ?? []).filter(
      ({ state, match }) =>
        state !== 'expired' && Object.entries(match).every(([field, value]) => values[field] === value),
    );
  }
  return { list, covering };
}
