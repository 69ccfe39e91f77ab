import { dirname, resolve } from 'node:path';
import { Option } from 'commander';
import type { ScrapedPast } from '@bayplan/analysis/reconstruction';
import type { Config } from '@bayplan/api/config';
import { urlSchema } from '@bayplan/api/http-config';
import type { PrometheusConfig } from '@bayplan/api/prometheus-config';
import { sameContent, UserError } from '@bayplan/common';
import type { Prometheus, PrometheusSettings } from '@bayplan/prometheus';
import type { Source } from '@bayplan/sources';
import { printWarning } from './output/terminal';

export interface PrometheusOptions {
  readonly prometheusUrl?: string;
  readonly config?: string;
}

type Named = Pick<Source, 'name' | 'origin'>;

/** Its variable is that of `prometheus.url`. It has no parser, since commander would quote a password in a bad URL. */
export const prometheusOption = (): Option =>
  new Option(
    '--prometheus-url <url>',
    'a Prometheus that holds the past of this cluster (env: BAYPLAN_PROMETHEUS_URL)',
  );

function urlOf({ prometheusUrl }: PrometheusOptions, origin: Source['origin'] | undefined): { url?: string } {
  if (prometheusUrl === undefined) return {};
  if (origin === 'demo')
    throw new UserError('--prometheus-url cannot be used with the demo, which no Prometheus has seen.');
  if (urlSchema.safeParse(prometheusUrl).success) return { url: prometheusUrl };
  throw new UserError('--prometheus-url must be an http or https URL, such as http://localhost:9090.');
}

/** A cluster with a URL of its own inherits nothing, so that no credential goes to a server that it is not meant for. */
function configOf(general: PrometheusConfig, { clusters }: Config, cluster: string): PrometheusConfig {
  const own = clusters.find(({ name }) => name === cluster)?.prometheus ?? {};
  if (own.url) return own;
  const signsIn = own.bearerToken ?? own.bearerTokenFile ?? own.username;
  const { url, labels, headers, caFile, proxyUrl } = general;
  const inherited = signsIn ? { url, labels, caFile, proxyUrl } : general;
  return { ...inherited, ...own, headers: { ...headers, ...own.headers } };
}

/** A path starts from the configuration's own folder. */
function settingsOf(config: PrometheusConfig, options: PrometheusOptions): PrometheusSettings | undefined {
  const located = (path: string | undefined) => path && resolve(dirname(options.config ?? '.'), path);
  const { url, bearerTokenFile, caFile } = config;
  return url ? { ...config, url, bearerTokenFile: located(bearerTokenFile), caFile: located(caFile) } : undefined;
}

const open = async (settings: PrometheusSettings) => new (await import('@bayplan/prometheus')).Prometheus(settings);

/** For a command, which has only one cluster, so that the flag is meant for it. The demo has no Prometheus. */
export async function openPrometheus(
  config: Config,
  { name, origin }: Named,
  options: PrometheusOptions,
): Promise<Prometheus | undefined> {
  const settings = settingsOf({ ...configOf(config.prometheus, config, name), ...urlOf(options, origin) }, options);
  return settings && origin !== 'demo' ? open(settings) : undefined;
}

/** How long a command waits for Prometheus, over all its causes. */
const PATIENCE_MS = 10_000;

export async function scrapedPastOf(prometheus: Prometheus): Promise<ScrapedPast> {
  const { PlacementSeries } = await import('@bayplan/prometheus');
  return new PlacementSeries(prometheus, {
    patienceMs: PATIENCE_MS,
    onFailure: ({ message }) => printWarning(message),
  });
}

/** By cluster. The flag takes the place of `prometheus.url`. */
export async function openEachPrometheus(
  config: Config,
  clusters: readonly { readonly name: string; readonly source: Pick<Source, 'origin'> }[],
  options: PrometheusOptions,
): Promise<Map<string, Prometheus>> {
  const general = { ...config.prometheus, ...urlOf(options, clusters[0]?.source.origin) };
  const chosen = clusters.flatMap(({ name, source }) => {
    const settings = source.origin !== 'demo' && settingsOf(configOf(general, config, name), options);
    return settings ? [{ name, settings }] : [];
  });
  for (const { name, settings } of chosen) {
    const first = chosen.find((other) => sameContent(other.settings, settings))?.name;
    if (first !== name) {
      throw new UserError(
        `The clusters "${first}" and "${name}" would read the same series from Prometheus. ` +
          "Give each its own prometheus.labels or prometheus.url in the configuration's clusters.",
      );
    }
  }
  return new Map(await Promise.all(chosen.map(async ({ name, settings }) => [name, await open(settings)] as const)));
}
