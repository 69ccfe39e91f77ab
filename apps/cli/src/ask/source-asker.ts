import { requireTarget } from '@bayplan/analysis/inventory';
import { RULES } from '@bayplan/analysis/rules';
import { checkSurvival, judgeWithObjectives } from '@bayplan/analysis/survival';
import { isViewQuestion, objectivesIn, parseInput, VIEW_ANSWERS, type AnswerContext } from '@bayplan/answers';
import type { Page } from '@bayplan/api/common';
import type { AnswerTo, ClusterQuestion, ItemOf, ParametersOf } from '@bayplan/api/questions';
import { splitParameters } from '@bayplan/api/routes';
import { poolWarnings, type ClusterView } from '@bayplan/cluster';
import { EVERY_NAMESPACE, finish, UserError } from '@bayplan/common';
import type { ReadOptions } from '@bayplan/sources';
import { poolsOf } from '../config/pools';
import { pricingOf } from '../config/prices';
import { loadConfig } from '../config-file';
import { detailFindings } from '../detail-findings';
import { runnerWithProgress } from '../output/progress';
import { printWarning } from '../output/terminal';
import { openPrometheus, scrapedPastOf, type PrometheusOptions } from '../prometheus-options';
import { loadClusterSchedulers, loadSchedulerConfig, type SchedulerOptions } from '../scheduler-config';
import { openSource, readSource, type SourceOptions } from '../source-options';
import type { Asker } from './asker';
import { putPrices } from './put-prices';
import { pastUsageOf, presentUsageOf } from './prometheus-usage';

/** What a command needs where it reads a source itself. A server goes by its own settings. */
export interface SourceNeeds {
  readonly usage?: boolean;
  /** Its `--period` is about usage, which Prometheus can give in place of a server. */
  readonly pastUsage?: boolean;
  /** Shown on a terminal during long work, as in "Simulating". */
  readonly progress?: string;
}

export type ReadingOptions = SourceOptions & SchedulerOptions & PrometheusOptions;

/** The source as it is now, with all that the configuration adds to it. */
export async function readCluster(
  options: ReadingOptions,
  { warn = printWarning, ...needs }: Partial<Pick<ReadOptions, 'usage' | 'events' | 'warn'>>,
) {
  const config = await loadConfig(options.config);
  const settings = config.rules;
  const [given, configured] = [loadSchedulerConfig(options), loadClusterSchedulers(config, options)];
  const source = await openSource(options);
  const prometheus = await openPrometheus(config, source, options);
  const otherUsage = prometheus && ((state: ClusterView) => presentUsageOf(prometheus, state));
  const { state: view, usage, events } = await readSource(source, { ...needs, otherUsage, warn });
  for (const pool of poolsOf(config, source.name)) view.put(pool);
  for (const warning of poolWarnings(view)) warn(warning);
  const { kubectlTarget } = source;
  await putPrices(view, pricingOf(config, source.name), prometheus);
  const scraped = prometheus && (await scrapedPastOf(prometheus));
  // There is only one cluster here, so the flag is meant for it.
  const scheduler = options.schedulerConfig ? given : (configured.get(source.name) ?? given);
  const ruleContext = { view, usage, scheduler, rules: RULES, settings, at: Date.now(), kubectlTarget };
  return { source, prometheus, scraped, events, ruleContext, objectives: objectivesIn(config.objectives) };
}

/** Reads the source once, and answers with the functions that a server would use. */
export async function sourceAsker(options: ReadingOptions, { usage, progress }: SourceNeeds) {
  const runToEnd = progress ? runnerWithProgress(progress) : finish;
  return askerOver(await readCluster(options, { usage }), async (work) => runToEnd(work));
}

export function askerOver(reading: Awaited<ReturnType<typeof readCluster>>, run: AnswerContext['run']) {
  const { source, prometheus, scraped, ruleContext, objectives } = reading;
  const { view, usage, scheduler, settings, kubectlTarget } = ruleContext;
  const results = new Map<string, Promise<unknown>>();
  const judged = () => context.cached({ name: 'findings' }, () => run(judgeWithObjectives(ruleContext, objectives)));
  /** With what the findings of objectives need. */
  const fullContext = async () => ({
    ...ruleContext,
    scraped,
    survival: objectives.length > 0 ? (await judged()).survival : undefined,
  });

  const context: AnswerContext = {
    view,
    visible: EVERY_NAMESPACE,
    time: ruleContext.at,
    usage,
    past: undefined,
    scraped,
    scheduler,
    kubectlTarget,
    settings,
    run,
    // The view never changes, so every result is kept.
    cached<T>(key: object, compute: (context: AnswerContext) => Promise<T>) {
      const text = JSON.stringify(key);
      if (!results.has(text)) results.set(text, compute(context));
      return results.get(text) as Promise<T>;
    },
    findings: async () => (await judged()).findings,
    survival: () =>
      context.cached({ name: 'survival' }, async () => {
        const { findings, survival } = await judged();
        return survival ?? run(checkSurvival(ruleContext, [], findings));
      }),
    hasObjectives: objectives.length > 0,
    objectiveSpans: async () => undefined,
    earlier: async () => undefined,
    withDetails: async (findings) => detailFindings(findings, await fullContext()),
    usageHistory: async (periodMs) => prometheus && pastUsageOf(prometheus, view, periodMs),
  };

  /** `unchecked` is not validated, since the limits on a page and on a body are there to protect a server. */
  async function answer<Name extends ClusterQuestion>(name: Name, parameters: ParametersOf<Name>, unchecked: object) {
    if (!isViewQuestion(name)) throw new UserError('This needs --server: only a running Bayplan has a history.');
    const input = { ...parseInput(name, splitParameters(name, parameters)), ...unchecked };
    const answerOf = VIEW_ANSWERS[name] as (context: AnswerContext, input: object) => unknown;
    return (await answerOf(context, input)) as AnswerTo<Name>;
  }

  const asker: Asker = {
    cluster: source.name,
    description: source.description,
    async leadFindings(ids) {
      const leads = (await judged()).findings.filter(({ id }) => ids.includes(id));
      return detailFindings(leads, { ...(await fullContext()), bestFixOnly: true });
    },
    ask: (name, parameters, body) => answer(name, parameters, { body }),
    all: async (name, parameters) =>
      ((await answer(name, parameters, { limit: Infinity })) as Page<ItemOf<typeof name>>).items,
    findWorkload: async (target) => requireTarget(view.workloads(), target),
  };
  return { ...asker, source, prometheus, context, fullContext, findings: context.findings };
}
