import { Command } from 'commander';
import type { Logger } from 'pino';
import type { Config } from '@bayplan/api/config';
import { UserError } from '@bayplan/common';
import { unknownName } from '@bayplan/format';
import type { Source } from '@bayplan/sources';
import { poolsOf } from '../config/pools';
import { pricingOf } from '../config/prices';
import { loadConfig } from '../config-file';
import { ConfigWatch } from '../config-watch';
import { databaseLocation, databaseUrlOption, dataDirOption } from '../database-options';
import type { LogOptions } from '../logging';
import { configOption, setting, wholeNumber } from '../options';
import { openEachPrometheus, prometheusOption, type PrometheusOptions } from '../prometheus-options';
import {
  loadClusterSchedulers,
  loadSchedulerConfig,
  schedulerConfigOption,
  type SchedulerOptions,
} from '../scheduler-config';
import { onReloadSignal, onStopSignal } from '../signals';
import { clusterNameOption, openSources, withSourceOptions, type SourceOptions } from '../source-options';
import { VERSION } from '../version';

interface ServeOptions extends SourceOptions, SchedulerOptions, PrometheusOptions, LogOptions {
  readonly host: string;
  readonly port: number;
  readonly clusterName?: string[];
  readonly config?: string;
}

/** Within Kubernetes' default grace period of 30 s. */
const SHUTDOWN_LIMIT_MS = 20_000;

export const serveCommand = (): Command =>
  withSourceOptions(
    new Command('serve').description('serve the dashboard and the API, keep a history, and send alerts'),
  )
    .addOption(clusterNameOption())
    .addOption(setting('--host <address>', 'the address to listen on').default('127.0.0.1'))
    .addOption(setting('--port <number>', 'the port to listen on').default(7420).argParser(wholeNumber(0, 65_535)))
    .addOption(dataDirOption())
    .addOption(databaseUrlOption())
    .addOption(configOption())
    .addOption(schedulerConfigOption())
    .addOption(prometheusOption())
    .addOption(
      setting('--log-level <level>', 'the least to log').choices(['debug', 'info', 'warn', 'error']).default('info'),
    )
    .addOption(setting('--log-format <format>', 'by default text on a terminal, else JSON').choices(['json', 'text']))
    .action(serve);

async function sourcesOrDemo(options: ServeOptions, log: Logger): Promise<Source[]> {
  const chosen = options.kubeconfig ?? options.context ?? options.file ?? options.demo;
  if (chosen || (await import('@bayplan/sources/live')).hasClusterConfig()) return openSources(options);
  log.info('There is no kubeconfig context and no in-cluster account, so this is the demo');
  return openSources({ demo: true });
}

function nameClusters(sources: readonly Source[], names: readonly string[] | undefined) {
  if (names && names.length !== sources.length) throw new UserError('Give one --cluster-name for each --context.');
  const clusters = sources.map((source, i) => ({ name: names?.[i] || source.name, source }));
  const twice = clusters.find(({ name }, i) => clusters.findIndex((other) => other.name === name) !== i);
  if (twice) throw new UserError(`Two clusters are named "${twice.name}". Tell them apart with --cluster-name.`);
  return clusters;
}

/** Not an error, since several processes may share one file. */
function warnOfUnusedEntries({ clusters }: Config, names: readonly string[], log: Logger): void {
  for (const { name } of clusters) {
    if (!names.includes(name))
      log.warn(`An entry of the configuration's clusters is not used. ${unknownName('cluster', name, names)}`);
  }
}

async function serve(options: ServeOptions, command: Command): Promise<void> {
  // There is nothing to flush until it has started.
  onStopSignal(() => process.exit(0));
  // A change that is made during the start is found without the signal.
  let reload = () => {};
  onReloadSignal(() => reload());
  const database = databaseLocation(command);
  const watch = options.config ? await ConfigWatch.open(options.config) : undefined;
  const config = watch?.initial ?? (await loadConfig(undefined));
  const [usual, configured] = [loadSchedulerConfig(options), loadClusterSchedulers(config, options)];
  const log = (await import('../logging')).createLog(options);
  const named = nameClusters(await sourcesOrDemo(options, log), options.clusterName);
  const stores = await openEachPrometheus(config, named, options);
  const clusters = named.map((cluster) => ({
    ...cluster,
    scheduler: configured.get(cluster.name) ?? usual,
    prometheus: stores.get(cluster.name),
  }));
  const names = named.map(({ name }) => name);
  warnOfUnusedEntries(config, names, log);
  for (const { source } of clusters) log.info(`Following ${source.description}`);
  const { startServer } = await import('@bayplan/server');
  const server = await startServer({
    host: options.host.replace(/^\[(.*)\]$/, '$1'),
    port: options.port,
    clusters,
    database,
    config,
    configure: (inForce, name) => ({ pools: poolsOf(inForce, name), ...pricingOf(inForce, name) }),
    version: VERSION,
    log,
  });
  const stopped = new Promise<void>((resolve) => onStopSignal(resolve));
  const watching = new AbortController();
  const apply = (read: Config) => {
    // It would keep the next start from succeeding.
    loadClusterSchedulers(read, options);
    warnOfUnusedEntries(read, names, log);
    server.reloads.apply(read);
  };
  void watch?.follow({ apply, refuse: (fault) => server.reloads.refuse(fault) }, watching.signal);
  reload = () => (watch?.canReload ? watch.reloadNow() : log.warn('There is no configuration file to read again'));
  log.info(`Bayplan is at ${server.url}`);
  try {
    await Promise.race([stopped, server.following.then(() => stopped)]);
    log.info('Stopping');
  } finally {
    watching.abort();
    setTimeout(() => {
      log.error('Gave up on stopping cleanly');
      process.exit(1);
    }, SHUTDOWN_LIMIT_MS).unref();
    await server.close();
  }
}
