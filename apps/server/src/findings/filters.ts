import { isAtLeast, type JudgedFinding } from '@bayplan/analysis/findings';
import type { FindingsQuery } from '@bayplan/api/findings';
import { workloadKey } from '@bayplan/cluster';

export const selectFindings = (
  findings: readonly JudgedFinding[],
  { namespace, rule, severity = 'info', workload, node }: FindingsQuery,
): JudgedFinding[] =>
  findings.filter(
    (finding) =>
      isAtLeast(finding.severity, severity) &&
      (!namespace || finding.namespace === namespace) &&
      (!rule || finding.rule === rule) &&
      (!workload || (finding.workload && workloadKey(finding.workload) === workload)) &&
      (!node || finding.node === node || finding.evidence.nodes?.includes(node)),
  );
