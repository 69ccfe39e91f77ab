import { Command } from 'commander';
import { failureMatrix, simulate, type Step } from '@bayplan/analysis/simulation';
import { failureMatrixSchema, simulationSchema, type FailureMatrix, type Simulation } from '@bayplan/api/simulation';
import { formatTime, UserError } from '@bayplan/cluster';
import { outputOption, type OutputOptions } from '../options';
import { finishWithProgress } from '../output/progress';
import { printAnswer } from '../output/terminal';
import { renderFailureMatrix, renderSimulation } from '../reports/simulation';
import { loadSchedulerConfig, schedulerConfigOption, type SchedulerOptions } from '../scheduler-config';
import { openRemote, withServerOptions, type Remote, type ServerOptions } from '../server-options';
import { readSource, withSourceOptions, type SourceOptions } from '../source-options';
import { addStepOptions, type GivenStep } from '../step-options';

interface SimulateOptions extends SourceOptions, SchedulerOptions, ServerOptions, OutputOptions {
  readonly matrix?: boolean;
  readonly namespace?: string;
}

export function simulateCommand(): Command {
  const command = new Command('simulate').description('say what would happen after the steps given, in their order');
  const steps = addStepOptions(command);
  command.option('-n, --namespace <name>', 'for the objects of --apply that name none');
  command.option('--matrix', 'in place of steps: lose each zone and each node, on its own');
  return withServerOptions(withSourceOptions(command))
    .addOption(schedulerConfigOption())
    .addOption(outputOption())
    .action(async (options: SimulateOptions) => {
      if (options.matrix && steps.length > 0) throw new UserError('--matrix takes no steps.');
      if (!options.matrix && steps.length === 0) {
        throw new UserError('Give a step, such as --lose-zone NAME or --drain NAME, or --matrix.');
      }
      const remote = await openRemote(command);
      if (options.matrix) printAnswer(options, await matrixOf(options, remote), renderFailureMatrix);
      else printAnswer(options, await simulationOf(inNamespace(steps, options), options, remote), renderSimulation);
    });
}

const inNamespace = (steps: readonly GivenStep[], { namespace }: SimulateOptions) =>
  steps.map((step) => (step.type === 'apply' ? { ...step, namespace } : step));

async function simulationOf(
  given: readonly GivenStep[],
  options: SimulateOptions,
  remote?: Remote,
): Promise<Simulation> {
  if (remote) {
    const steps = given.map(({ file: _file, ...step }) => step);
    return remote.client.post([...remote.path, 'simulations'], { steps }, simulationSchema, { at: options.at });
  }
  const { readManifests } = await import('@bayplan/sources/files');
  const steps = given.map((step): Step =>
    step.type === 'apply' ? { ...step, objects: readManifests(step.manifest, step.file) } : step,
  );
  const scheduler = loadSchedulerConfig(options);
  return finishWithProgress('Simulating', simulate((await readSource(options)).state, steps, scheduler));
}

async function matrixOf(options: SimulateOptions, remote?: Remote): Promise<FailureMatrix> {
  if (remote) return remote.client.get([...remote.path, 'failure-matrix'], failureMatrixSchema, { at: options.at });
  const scheduler = loadSchedulerConfig(options);
  const { state } = await readSource(options);
  return { at: formatTime(Date.now()), ...finishWithProgress('Simulating', failureMatrix(state, scheduler)) };
}
