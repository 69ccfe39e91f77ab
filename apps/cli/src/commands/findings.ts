import { Command, Option } from 'commander';
import { findingById, outcomeOf, SEVERITIES } from '@bayplan/analysis/findings';
import type { WorkloadTarget } from '@bayplan/analysis/inventory';
import { RULE_NAMES, type Finding } from '@bayplan/api/findings';
import { FINDING_SORTS, type FindingsQuery } from '@bayplan/api/findings-query';
import { MAX_RISKS } from '@bayplan/api/risk-limits';
import { workloadKey } from '@bayplan/cluster';
import { NotFoundError, splitPatterns, UserError } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import type { Asker } from '../ask/asker';
import { askFirst } from '../ask/pages';
import { sourceAsker } from '../ask/source-asker';
import { detailFindings } from '../detail-findings';
import { findingIdArgument } from '../finding-argument';
import { namespaceFilterOf, namespaceOption, namespaceSelectorOption } from '../namespace-options';
import {
  commaSeparated,
  configOption,
  limitOption,
  outputOption,
  type LimitOptions,
  type OutputOptions,
} from '../options';
import { printList } from '../output/list';
import { MAX_ROWS } from '../output/rows';
import { printAnswer, printWarning } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { renderFinding, renderFindingList } from '../reports/finding-list';
import { schedulerConfigOption } from '../scheduler-config';
import { openAsker, openServer, withServerOptions } from '../server-options';
import { withSourceOptions } from '../source-options';
import { workloadArgument } from '../workload-argument';

const FILTERS = [
  'namespace',
  'namespaceSelector',
  'rule',
  'severity',
  'exactSeverity',
  'kind',
  'node',
  'text',
  'risk',
  'sort',
] as const;
const LIST_OPTIONS: readonly string[] = [...FILTERS, 'workload', 'limit'];

interface FindingsOptions extends Pick<FindingsQuery, (typeof FILTERS)[number]>, LimitOptions, OutputOptions {
  readonly workload?: WorkloadTarget;
  readonly details?: boolean;
}

export const findingsCommand = (): Command =>
  withServerOptions(withSourceOptions(new Command('findings').description('list the findings, or show one in full')))
    .argument('[id]', 'one finding, with its causes and every fix', findingIdArgument)
    .addOption(namespaceOption('only those of'))
    .addOption(namespaceSelectorOption())
    .addOption(new Option('--severity <level>', 'only this severity and worse').choices(SEVERITIES))
    .addOption(new Option('--exact-severity <level>', 'only this severity').choices(SEVERITIES).conflicts('severity'))
    .addOption(new Option('--rule <name>', "only this rule's").choices(RULE_NAMES))
    .option('--kind <kind>', 'only those about this kind, such as StatefulSet or Node')
    .option('--workload <workload>', 'only those of NAMESPACE/[KIND/]NAME', workloadArgument)
    .option('--node <name>', 'only those on this node, or whose evidence names it')
    .option('--text <text>', 'only those with this in their subject, rule or summary')
    .option('--risk <id>', "only those of one item of check's list, or managed or placeholders")
    .addOption(new Option('--sort <by>', 'the order').choices(FINDING_SORTS).default('severity'))
    .option('--details', 'work out the causes and fixes of each, which takes longer')
    .addOption(limitOption(MAX_ROWS))
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action((id: string | undefined, options: FindingsOptions, command: Command) =>
      id === undefined ? list(options, command) : show(id, options, command),
    );

async function findInSource(id: string, command: Command): Promise<Finding> {
  const ruleContext = await (await sourceAsker(command.opts(), { usage: true })).fullContext();
  const judged = findingById(id, ruleContext);
  const [finding] = judged ? await detailFindings([judged], ruleContext) : [];
  if (finding) return finding;
  const { state, message } = outcomeOf(id, ruleContext);
  const lead = state === 'unknown' ? `Whether the finding "${id}" holds is not known.` : `There is no finding "${id}".`;
  throw new NotFoundError(`${lead} ${message}`);
}

async function show(id: string, options: OutputOptions, command: Command): Promise<void> {
  const filter = command.options.find(
    (option) =>
      LIST_OPTIONS.includes(option.attributeName()) && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (filter) throw new UserError(`--${filter.name()} is for the list, and cannot be used with an ID.`);
  const server = await openServer(command);
  printAnswer(options, await (server ? server.ask('findings/{id}', { id }) : findInSource(id, command)), renderFinding);
}

/** A mistyped name must not pass for one that has no findings. */
async function checkNames({ ask }: Asker, options: FindingsOptions): Promise<void> {
  const { namespace = '', node, risk } = options;
  if (risk !== undefined && risk !== 'managed' && risk !== 'placeholders') {
    const ids = (await ask('risks', { ...namespaceFilterOf(options), limit: MAX_RISKS })).items.map(({ id }) => id);
    if (!ids.includes(risk)) throw new NotFoundError(unknownName('item', risk, ids));
  }
  if (node !== undefined) await ask('nodes/{name}', { name: node });
  const { taken } = splitPatterns(commaSeparated(namespace));
  if (taken.length === 0) return;
  const known = Object.keys((await ask('workloads', { limit: 1, counts: 'true' })).counts?.byNamespace ?? {});
  for (const name of taken.filter((one) => !known.includes(one))) {
    if ((await ask('pods', { namespace: name, limit: 1 })).items.length === 0)
      printWarning(unknownName('workload or pod in the namespace', name, known));
  }
}

async function list(options: FindingsOptions, command: Command): Promise<void> {
  const asker = await openAsker(command, { usage: true, progress: 'Judging' });
  const { rule, severity, exactSeverity, kind, node, text, risk, sort, details } = options;
  const workload = options.workload && workloadKey(await asker.findWorkload(options.workload));
  const filters = {
    ...namespaceFilterOf(options),
    rule,
    severity,
    exactSeverity,
    kind,
    workload,
    node,
    text,
    risk,
    sort,
  };
  const { items, next, pages } = await askFirst(
    asker.ask,
    'findings',
    { ...filters, details: details ? 'true' : 'false', counts: 'true' },
    options.limit,
  );
  if (items.length === 0 || options.namespace?.includes(',')) await checkNames(asker, options);
  printList(
    options,
    { items, next, counts: pages.at(-1)?.counts },
    (page) => renderFindingList(page, options),
    next === null ? undefined : 'There are more findings.',
  );
}
