import { Command, InvalidArgumentError, Option } from 'commander';
import { explainNow } from '@bayplan/analysis/explain';
import { timeSchema } from '@bayplan/api/common';
import { explanationSchema, type Explanation } from '@bayplan/api/explanation';
import { podSchema } from '@bayplan/api/inventory';
import { byName, finish, NotFoundError, objectKey, unknownName, UserError } from '@bayplan/cluster';
import { outputOption, type OutputOptions } from '../options';
import { printItems } from '../output/json-items';
import { printAnswer } from '../output/terminal';
import { PendingReport, renderExplanation } from '../reports/explanation';
import { loadSchedulerConfig, schedulerConfigOption, type SchedulerOptions } from '../scheduler-config';
import { ServerClient } from '../server-client';
import { readSource, withSourceOptions, type SourceOptions } from '../source-options';

interface ExplainOptions extends SourceOptions, SchedulerOptions, OutputOptions {
  readonly pending?: boolean;
  readonly server?: string;
  readonly cluster?: string;
  readonly at?: string;
}

interface PodName {
  readonly namespace: string;
  readonly name: string;
}

/** The server has its own cluster and scheduler configuration. */
const LOCAL_OPTIONS = ['kubeconfig', 'context', 'file', 'demo', 'schedulerConfig'];

function podName(text: string): PodName {
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (namespace && name) return { namespace, name };
  throw new InvalidArgumentError('Expected NAMESPACE/POD, such as shop/web-0.');
}

function instant(text: string): string {
  if (timeSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('Expected an RFC 3339 time, such as 2026-01-31T09:30:00Z.');
}

export const explainCommand = (): Command =>
  withSourceOptions(new Command('explain').description('say why a pod is on its node, or on none'))
    .argument('[namespace/pod]', 'the pod; with --server, a deleted one too', podName)
    .option('--pending', 'each pending pod, on its own')
    .addOption(schedulerConfigOption())
    .addOption(new Option('--server <url>', 'ask a running Bayplan, which has the history; sends BAYPLAN_TOKEN'))
    .option('--cluster <name>', "one of the server's clusters, where it has several")
    .option('--at <time>', 'ask the server about this instant, in RFC 3339', instant)
    .addOption(outputOption())
    .action(explain);

async function fromSource(wanted: PodName | undefined, options: ExplainOptions): Promise<Iterable<Explanation>> {
  const config = await loadSchedulerConfig(options);
  const { state: view } = await readSource(options);
  const pod = wanted && view.get('Pod', wanted.namespace, wanted.name);
  if (wanted && !pod) throw new NotFoundError(unknownName('pod', objectKey(wanted), view.list('Pod').map(objectKey)));
  const pods = pod ? [pod] : [...view.pendingPods()].sort(byName);
  return (function* () {
    for (const each of pods) yield finish(explainNow(view, each, config));
  })();
}

async function* fromServer(wanted: PodName | undefined, server: string, { cluster, at }: ExplainOptions) {
  const client = new ServerClient(server);
  const pods = ['clusters', await client.clusterName(cluster), 'pods'];
  const ask = ({ namespace, name }: PodName) =>
    client.get([...pods, namespace, name, 'explanation'], explanationSchema, { at });
  if (wanted) return yield await ask(wanted);
  for await (const pod of client.all(pods, podSchema, { phase: 'Pending', at })) {
    if (pod.node) continue;
    try {
      yield await ask(pod);
    } catch (error) {
      // It was deleted after it was listed.
      if (!(error instanceof NotFoundError)) throw error;
    }
  }
}

function checkUsage(
  wanted: PodName | undefined,
  { pending = false, server, cluster, at }: ExplainOptions,
  command: Command,
) {
  if (pending === (wanted !== undefined)) throw new UserError('Give either NAMESPACE/POD or --pending.');
  if (server === undefined) {
    if (at !== undefined) throw new UserError('--at needs --server: only a running Bayplan has a history.');
    if (cluster !== undefined)
      throw new UserError("--cluster needs --server. A kubeconfig's cluster is chosen with --context.");
    return;
  }
  const local = command.options.find(
    (option) =>
      LOCAL_OPTIONS.includes(option.attributeName()) && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (local)
    throw new UserError(`--${local.name()} cannot be used with --server, which answers from its own settings.`);
}

async function explain(wanted: PodName | undefined, options: ExplainOptions, command: Command): Promise<void> {
  checkUsage(wanted, options, command);
  const explanations =
    options.server === undefined ? await fromSource(wanted, options) : fromServer(wanted, options.server, options);
  if (options.output === 'json') return printItems(explanations);
  const pending = new PendingReport();
  for await (const explanation of explanations) {
    if (wanted) return printAnswer(options, explanation, renderExplanation);
    pending.add(explanation);
  }
  printAnswer(options, pending, (report) => report.render());
}
