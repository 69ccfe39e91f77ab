import type { Command, Option } from 'commander';
import { counted } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import type { ReadOptions, Snapshot, Source } from '@bayplan/sources';
import { repeatable, setting } from './options';
import { withProgress } from './output/progress';
import { printWarning } from './output/terminal';

export interface SourceOptions {
  readonly kubeconfig?: string;
  readonly context?: string[];
  readonly file?: string[];
  readonly demo?: boolean;
}

export const withClusterOptions = (command: Command): Command =>
  command
    .addOption(setting('--kubeconfig <file>', 'the kubeconfig; by default found as kubectl finds it, else in-cluster'))
    .addOption(repeatable(setting('--context <name>', 'a kubeconfig context; by default the current one')));

export const clusterNameOption = (): Option =>
  repeatable(setting('--cluster-name <name>', 'a name for each --context, in the same order'));

export const withClusterOrFileOptions = (command: Command): Command =>
  withClusterOptions(command)
    .addOption(repeatable(setting('-f, --file <path>', 'a saved cluster: a file, a .gz, a folder or -; repeatable')))
    .hook('preAction', refuseTwoSources);

export const withSourceOptions = (command: Command): Command =>
  withClusterOrFileOptions(command).addOption(setting('--demo', 'a simulated cluster'));

/** What stands in the environment yields to a flag, and there a context yields to a file. */
function refuseTwoSources(command: Command): void {
  const isFlag = (name: string) => command.getOptionValueSource(name) === 'cli';
  const [flag, local] = [['kubeconfig', 'context'].find(isFlag), ['file', 'demo'].filter(isFlag)];
  if (flag && local.length > 0) throw new UserError(`--${flag} cannot be used with -f or --demo.`);
  if (local.length > 1) throw new UserError('--demo cannot be used with -f.');
  if (!flag && local.length === 0) return;
  for (const name of ['file', 'demo']) if (!isFlag(name)) command.setOptionValue(name, undefined);
}

/** One for each context. Each kind is loaded on demand, since the Kubernetes client alone takes long to load. */
export async function openSources({ kubeconfig, context, file, demo }: SourceOptions): Promise<Source[]> {
  if (demo) return [(await import('@bayplan/sources/demo')).demoSource()];
  if (file) return [(await import('@bayplan/sources/files')).fileSource(file)];
  const { liveSource } = await import('@bayplan/sources/live');
  return Promise.all((context ?? [undefined]).map((name) => liveSource({ kubeconfig, context: name })));
}

export async function openSource(options: SourceOptions): Promise<Source> {
  const [source, another] = await openSources(options);
  if (!source || another) throw new UserError('Only `serve` and `doctor` take more than one --context.');
  return source;
}

/** Reads the cluster once, with progress on a terminal and warnings on standard error. */
export function readSource(
  source: Source,
  {
    usage = false,
    events = false,
    otherUsage,
    warn = printWarning,
  }: Partial<Pick<ReadOptions, 'usage' | 'events' | 'otherUsage' | 'warn'>>,
): Promise<Snapshot> {
  return withProgress(`Reading ${source.name}`, (show) =>
    source.read({
      usage,
      events,
      otherUsage,
      warn,
      progress: (objects) => show(counted(objects, 'object')),
    }),
  );
}
