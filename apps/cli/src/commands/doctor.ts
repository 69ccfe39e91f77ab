import { Command } from 'commander';
import { counted } from '@bayplan/format';
import { UserError } from '@bayplan/common';
import type { Diagnosis } from '@bayplan/sources/live';
import { loadConfig } from '../config-file';
import { databaseLocation, databaseUrlOption, dataDirOption } from '../database-options';
import { configOption, outputOption, type OutputOptions } from '../options';
import { withProgress } from '../output/progress';
import { printAnswer } from '../output/terminal';
import { prometheusOption, type PrometheusOptions } from '../prometheus-options';
import { renderDoctor, type DoctorReport } from '../reports/doctor';
import { clusterNameOption, withClusterOptions, type SourceOptions } from '../source-options';

interface DoctorOptions extends SourceOptions, PrometheusOptions, OutputOptions {
  readonly clusterName?: string[];
}

export const doctorCommand = (): Command =>
  withClusterOptions(new Command('doctor'))
    .description(
      'check the credentials, permissions, metrics API, Prometheus, database, receivers and OpenID provider that serve would use',
    )
    .addOption(clusterNameOption())
    .addOption(dataDirOption())
    .addOption(databaseUrlOption())
    .addOption(configOption())
    .addOption(prometheusOption())
    .addOption(outputOption())
    .action(doctor);

const failedCheck =
  (name: string) =>
  (error: unknown): Diagnosis[] => {
    if (error instanceof UserError) return [{ name, status: 'failed', detail: error.message }];
    throw error;
  };

async function checkDatabase(command: Command): Promise<Diagnosis[]> {
  const { describeLimits, describeReach, inspectDatabase, sizeWarning } = await import('@bayplan/history');
  const { standing, reaches = [] } = await inspectDatabase(databaseLocation(command));
  const histories = reaches.map((reach): Diagnosis => {
    const warning = sizeWarning(reach, Date.now());
    const detail = `${describeReach(reach)}. ${warning ?? `It is ${describeLimits(reach)}.`}`;
    return { name: 'history', status: warning ? 'warning' : 'ok', detail };
  });
  return [{ name: 'database', status: 'ok', detail: standing }, ...histories];
}

async function checkConfiguration(file: string | undefined): Promise<Diagnosis[]> {
  const config = await loadConfig(file);
  const { receivers } = config.alerts;
  const { checkProvider } = await import('../doctor/provider');
  const { checkReceiver } = await import('../doctor/receivers');
  const detail = `${file ?? 'no file'}; ${counted(receivers.length, 'receiver')}`;
  const checks = await Promise.all([
    checkProvider(config).catch(failedCheck('sign-in')),
    ...receivers.map(checkReceiver),
  ]);
  return [{ name: 'configuration', status: 'ok', detail }, ...checks.flat()];
}

/** A bad configuration and a bad kubeconfig are told by their own checks. */
async function checkStore(options: DoctorOptions, context: string | undefined, given: string | undefined) {
  const config = await loadConfig(options.config).catch(() => undefined);
  if (!config) return [];
  const [{ liveSource }, { checkPrometheus }] = await Promise.all([
    import('@bayplan/sources/live'),
    import('../doctor/prometheus'),
  ]);
  const source = await liveSource({ kubeconfig: options.kubeconfig, context }).catch(() => undefined);
  return checkPrometheus(config, given ?? source?.name ?? '', options).catch(failedCheck('Prometheus'));
}

async function doctor(options: DoctorOptions, command: Command): Promise<void> {
  const { diagnoseCluster } = await import('@bayplan/sources/live');
  const checkCluster = async (context: string | undefined, i: number) => {
    const parts = [
      diagnoseCluster({ kubeconfig: options.kubeconfig, context }),
      checkStore(options, context, options.clusterName?.[i]),
    ];
    return (await Promise.all(parts)).flat().map((check) => ({ ...check, context }));
  };
  const networkChecks = await withProgress('Checking the cluster and the receivers', () =>
    Promise.all([
      ...(options.context ?? [undefined]).map(checkCluster),
      checkConfiguration(options.config).catch(failedCheck('configuration')),
    ]),
  );
  // Last and alone: the embedded database holds this thread, which would pass for a slow network.
  const database = await withProgress('Checking the database', () =>
    checkDatabase(command).catch(failedCheck('database')),
  );
  const checks = [...networkChecks.flat(), ...database];
  const report: DoctorReport = { ok: checks.every(({ status }) => status !== 'failed'), checks };
  printAnswer(options, report, renderDoctor);
  if (!report.ok) process.exitCode = 1;
}
