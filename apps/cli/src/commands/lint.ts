import { Command, InvalidArgumentError, Option } from 'commander';
import { isAtLeast, SEVERITIES, type Severity } from '@bayplan/analysis/findings';
import { loadLint } from '@bayplan/answers';
import { lintRequestSchema, type LintAnswer, type LintRequest } from '@bayplan/api/lint';
import { finish, UserError } from '@bayplan/common';
import { sourceAsker } from '../ask/source-asker';
import { loadConfig } from '../config-file';
import { readManifestFiles } from '../lint/manifest-files';
import { requireChart } from '../lint/templates';
import { renderLint } from '../lint/text';
import { configOption, setting } from '../options';
import { printAnswer } from '../output/terminal';
import { schedulerConfigOption, type SchedulerOptions } from '../scheduler-config';
import { openServer, withServerOptions } from '../server-options';
import { withSourceOptions, type SourceOptions } from '../source-options';

interface LintOptions extends SourceOptions, SchedulerOptions {
  readonly namespace?: string;
  readonly chart?: string;
  readonly failOn: Severity | 'never';
  readonly output: 'table' | 'json' | 'sarif';
}

function namespaceName(text: string): string {
  if (lintRequestSchema.shape.namespace.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected the name of a namespace.');
}

export const lintCommand = (): Command =>
  withServerOptions(
    withSourceOptions(
      new Command('lint')
        .description('judge manifests before they ship: alone, or against a cluster if one is named')
        .argument('<path...>', 'rendered manifests: files, folders, or - for standard input'),
    ),
  )
    .option('-n, --namespace <name>', 'for the objects that name none', namespaceName)
    .option('--chart <folder>', 'the Helm chart that was rendered, so that SARIF points into its templates')
    .addOption(
      setting('--fail-on <severity>', 'exit with 1 on a finding of at least this severity')
        .choices([...SEVERITIES, 'never'])
        .default('warning'),
    )
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(
      new Option('-o, --output <format>', 'how to print the answer')
        .choices(['table', 'json', 'sarif'])
        .default('table'),
    )
    .action(lint);

async function judge(request: LintRequest, options: LintOptions, command: Command): Promise<[LintAnswer, string?]> {
  const { lintFiles, lintRemotely } = await loadLint();
  const server = await openServer(command);
  if (server) {
    const version = await server.kubernetesVersion?.();
    return [await lintRemotely(request, version, (body) => server.ask('POST lint', {}, body)), server.description];
  }
  if (options.kubeconfig ?? options.context ?? options.file ?? options.demo) {
    const { ask, description } = await sourceAsker(options, { progress: 'Judging' });
    return [await ask('POST lint', {}, request), description];
  }
  const { rules: settings } = await loadConfig(options.config);
  return [await lintFiles(request, { settings, at: Date.now(), run: async (work) => finish(work) })];
}

async function lint(paths: string[], options: LintOptions, command: Command): Promise<void> {
  const { namespace, failOn, output, chart } = options;
  if (paths.includes('-') && options.file?.includes('-'))
    throw new UserError('Standard input can hold the manifests or the cluster, but not both.');
  if (chart !== undefined) requireChart(chart);
  const [answer, against] = await judge({ files: await readManifestFiles(paths), namespace }, options, command);
  if (output === 'sarif')
    printAnswer({ output: 'json' }, (await import('../lint/sarif')).sarifOf(answer, chart), () => []);
  else printAnswer({ output }, answer, () => renderLint(answer, against));
  if (failOn !== 'never' && answer.findings.some(({ severity }) => isAtLeast(severity, failOn))) process.exitCode = 1;
}
