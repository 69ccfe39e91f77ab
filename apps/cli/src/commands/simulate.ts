import { Command, Option } from 'commander';
import { VERDICTS, type Verdict } from '@bayplan/analysis/simulation';
import type { SimulationStep } from '@bayplan/api/simulation';
import { finish, UserError } from '@bayplan/common';
import { sourceAsker } from '../ask/source-asker';
import { configOption, outputOption, type OutputOptions } from '../options';
import { printAnswer } from '../output/terminal';
import { prometheusOption } from '../prometheus-options';
import { renderFailureMatrix, renderSimulation } from '../reports/simulation';
import { schedulerConfigOption, type SchedulerOptions } from '../scheduler-config';
import { openAsker, openServer, withServerOptions, type ServerOptions } from '../server-options';
import { withSourceOptions, type SourceOptions } from '../source-options';
import { addStepOptions, type GivenStep, type ReplacementOptions } from '../step-options';

interface SimulateOptions extends SourceOptions, SchedulerOptions, ServerOptions, OutputOptions, ReplacementOptions {
  readonly matrix?: boolean;
  readonly autoscalers: boolean;
  readonly namespace?: string;
  readonly failOn: Verdict | 'never';
}

export function simulateCommand(): Command {
  const command = new Command('simulate').description('say what would happen after the steps given, in their order');
  const steps = addStepOptions(command);
  command.option('-n, --namespace <name>', 'for the objects of --apply that name none');
  command.option('--matrix', 'in place of steps: lose each zone and each node, on its own');
  command.option('--no-autoscalers', 'add no node, whatever Karpenter or cluster-autoscaler would do');
  // Not a setting: BAYPLAN_FAIL_ON holds a severity, for `check`.
  command.addOption(
    new Option(
      '--fail-on <verdict>',
      'exit with 1 on this verdict or a worse one, also if it is only the worst case of `unknown`',
    )
      .choices([...VERDICTS.filter((verdict) => verdict !== 'unharmed'), 'never'])
      .default('never'),
  );
  return withServerOptions(withSourceOptions(command))
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(async (options: SimulateOptions) => {
      if (options.matrix && steps.length > 0) throw new UserError('--matrix takes no steps.');
      if (!options.matrix && steps.length === 0) {
        throw new UserError('Give a step, such as --lose-zone NAME or --drain NAME, or --matrix.');
      }
      const replacesPool = steps.some(({ type }) => type === 'replace-pool');
      if (!replacesPool && (options.newNodes ?? options.maxSurge ?? options.maxUnavailable) !== undefined)
        throw new UserError('--new-nodes, --max-surge and --max-unavailable need --replace-pool.');
      await (options.matrix ? answerMatrix(options, command) : answerSteps(steps, options, command));
    });
}

/** A gate must not pass on what could not be checked, so the worst case counts. */
function fails({ verdict, worstCase }: { verdict: Verdict; worstCase: Verdict }, { failOn }: SimulateOptions): boolean {
  if (failOn === 'never') return false;
  return verdict === failOn || VERDICTS.indexOf(worstCase) <= VERDICTS.indexOf(failOn);
}

async function answerSteps(given: readonly GivenStep[], options: SimulateOptions, command: Command): Promise<void> {
  const server = await openServer(command);
  const reader = new (await import('@bayplan/sources/manifests')).ManifestReader();
  const steps = given.map((step): SimulationStep => {
    if (step.type === 'patch')
      return { type: 'patch', workload: step.workload, patch: reader.patch(step.text, step.source) };
    if (step.type === 'replace-pool') {
      const { newNodes: count, maxSurge, maxUnavailable } = options;
      const patch = step.given && reader.patch(step.given.text, step.given.source);
      return { type: step.type, name: step.name, patch, count, maxSurge, maxUnavailable };
    }
    if (step.type !== 'apply') return step;
    // Only here is the file's name known, and a fault is better found before a whole cluster has been read.
    if (!server) finish(reader.objects(step.manifest, step.source));
    return { type: 'apply', manifest: step.manifest, namespace: options.namespace };
  });
  const { ask } = server ?? (await sourceAsker(options, { usage: true, progress: 'Simulating' }));
  const { shareableSteps: _, ...simulation } = await ask(
    'POST simulations',
    {},
    { steps, autoscalers: options.autoscalers },
  );
  printAnswer(options, simulation, renderSimulation);
  if (fails(simulation, options)) process.exitCode = 1;
}

async function answerMatrix(options: SimulateOptions, command: Command): Promise<void> {
  const { ask } = await openAsker(command, { progress: 'Simulating' });
  const matrix = await ask('failure-matrix', options.autoscalers ? {} : { autoscalers: 'false' });
  printAnswer(options, matrix, renderFailureMatrix);
  if (matrix.items.some((failure) => fails(failure, options))) process.exitCode = 1;
}
