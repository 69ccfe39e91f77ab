import { Command, InvalidArgumentError } from 'commander';
import type { Explanation } from '@bayplan/api/explanation';
import { byName, NotFoundError, UserError } from '@bayplan/common';
import { counted } from '@bayplan/format';
import type { Asker } from '../ask/asker';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printItems } from '../output/json-items';
import { withProgress } from '../output/progress';
import { printAnswer } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { PendingReport, renderExplanation } from '../reports/explanation';
import { schedulerConfigOption, type SchedulerOptions } from '../scheduler-config';
import { openAsker, withServerOptions, type ServerOptions } from '../server-options';
import { withSourceOptions, type SourceOptions } from '../source-options';

interface ExplainOptions extends SourceOptions, ServerOptions, SchedulerOptions, OutputOptions {
  readonly pending?: boolean;
}

interface PodName {
  readonly namespace: string;
  readonly name: string;
}

function podName(text: string): PodName {
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (namespace && name) return { namespace, name };
  throw new InvalidArgumentError('Expected NAMESPACE/POD, such as shop/web-0.');
}

export const explainCommand = (): Command =>
  withServerOptions(withSourceOptions(new Command('explain').description('say why a pod is on its node, or on none')))
    .argument('[namespace/pod]', 'the pod; with --server, a deleted one too', podName)
    .option('--pending', 'each pending pod, on its own')
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(explain);

async function* explanationsOf(
  wanted: PodName | undefined,
  { ask, all }: Asker,
): AsyncGenerator<Explanation, void, void> {
  const explainOne = ({ namespace, name }: PodName) => ask('pods/{namespace}/{name}/explanation', { namespace, name });
  if (wanted) return yield await explainOne(wanted);
  const pending = (await all('pods', { phase: 'Pending' })).filter(({ node }) => !node);
  for (const pod of pending.sort(byName)) {
    try {
      yield await explainOne(pod);
    } catch (error) {
      // It was deleted after it was listed.
      if (!(error instanceof NotFoundError)) throw error;
    }
  }
}

async function explain(wanted: PodName | undefined, options: ExplainOptions, command: Command): Promise<void> {
  if (Boolean(wanted) === Boolean(options.pending)) throw new UserError('Give either NAMESPACE/POD or --pending.');
  const explanations = explanationsOf(wanted, await openAsker(command, {}));
  if (options.output === 'json') return printItems(explanations);
  if (wanted) {
    for await (const explanation of explanations) printAnswer(options, explanation, renderExplanation);
    return;
  }
  const pending = new PendingReport();
  await withProgress('Explaining', async (show) => {
    let done = 0;
    for await (const explanation of explanations) {
      pending.add(explanation);
      show(counted(++done, 'pod'));
    }
  });
  printAnswer(options, pending, (report) => report.render());
}
