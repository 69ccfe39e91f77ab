import { Command, Option } from 'commander';
import { allFindings, isAtLeast, SEVERITIES, withoutDetails, type Severity } from '@bayplan/analysis/findings';
import { describeNode, describeWorkload, summarise } from '@bayplan/analysis/inventory';
import { byName, finish, NotFoundError, unknownName, type ClusterView } from '@bayplan/cluster';
import { loadConfig } from '../config-file';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printAnswer } from '../output/terminal';
import { renderCheck, type CheckReport } from '../reports/check';
import { readSource, withSourceOptions, type SourceOptions } from '../source-options';

interface CheckOptions extends SourceOptions, OutputOptions {
  readonly namespace?: string;
  readonly failOn: Severity | 'never';
  readonly config?: string;
}

export const checkCommand = (): Command =>
  withSourceOptions(new Command('check').description('report on placement once, with no database'))
    .option('-n, --namespace <name>', 'only the workloads and findings of this namespace')
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on a finding of at least this severity')
        .choices([...SEVERITIES, 'never'])
        .default('critical'),
    )
    .addOption(configOption())
    .addOption(outputOption())
    .action(check);

/** A mistyped namespace must not pass as one without findings. */
function requireNamespace(view: ClusterView, namespace: string): void {
  if (view.get('Namespace', '', namespace) || view.list('Pod', namespace).length > 0) return;
  const known = new Set([
    ...view.list('Namespace').map(({ name }) => name),
    ...[...view.list('Pod'), ...view.workloads()].map((object) => object.namespace),
  ]);
  if (!known.has(namespace)) throw new NotFoundError(unknownName('namespace', namespace, known));
}

async function check(options: CheckOptions): Promise<void> {
  const { namespace, failOn } = options;
  const config = await loadConfig(options.config);
  const { state: view, usage, source } = await readSource(options, { usage: true });
  if (namespace !== undefined) requireNamespace(view, namespace);

  const findings = finish(allFindings({ view, usage, settings: config.rules }, namespace));
  const workloads = view.workloads().filter((workload) => namespace === undefined || workload.namespace === namespace);
  const report: CheckReport = {
    summary: summarise(view, usage),
    nodes: view.nodes().map((node) => describeNode(view, node, usage)),
    workloads: workloads.sort(byName).map((workload) => describeWorkload(view, workload)),
    findings: findings.map(withoutDetails),
  };
  printAnswer(options, report, () => renderCheck(report, source.description));
  if (failOn !== 'never' && findings.some(({ severity }) => isAtLeast(severity, failOn))) process.exitCode = 1;
}
