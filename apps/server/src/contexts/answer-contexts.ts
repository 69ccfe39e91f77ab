import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { AnswerContext, CacheKey } from '@bayplan/answers';
import { EVERY_NAMESPACE } from '@bayplan/common';
import { runInSlices } from '@bayplan/slices';
import { steadyNow } from '../clock';
import type { Read } from '../clusters/read';
import { FindingsService } from '../findings/findings.service';
import { Moments, type Moment } from '../moments/moments';
import { Rollups } from '../rollups/rollups';
import { Settings } from '../settings';
import { AnswerCache, isTooCostlyToRepeat } from '../tasks/answer-cache';

const MAX_ANSWERS_PER_NAME = 4;
const MAX_CACHES = 500;

/** Gives the functions of `@bayplan/answers` what they need on a server. */
@Injectable()
export class AnswerContexts {
  /**
   * One for each name and set of namespaces, so that neither cheap answers nor another team's push a costly one out.
   * Each keeps its view's revision.
   */
  readonly #caches = new LRUCache<string, AnswerCache<unknown, number>>({ max: MAX_CACHES });

  constructor(
    private readonly settings: Settings,
    private readonly moments: Moments,
    private readonly findings: FindingsService,
    private readonly rollups: Rollups,
  ) {
    settings.onAnswersChange(() => {
      this.#caches.clear();
      // What is answered meanwhile may rest on findings that have not been judged again.
      void findings.rejudged().then(() => this.#caches.clear());
    });
  }

  async open(read: Read): Promise<AnswerContext> {
    return this.#contextOf(await this.moments.open(read));
  }

  #contextOf(moment: Moment): AnswerContext {
    const { cluster, at, view, usage, past, scraped, signal } = moment;
    return {
      view,
      visible: moment.visible,
      time: at ?? steadyNow(),
      usage,
      past,
      scraped: scraped && { around: (binding) => scraped.around(binding, signal) },
      scheduler: cluster.scheduler,
      settings: this.settings.config.rules,
      kubectlTarget: cluster.source.kubectlTarget,
      run: (work) => runInSlices(work, signal),
      cached: (key, compute) => this.#cached(moment, key, compute),
      findings: () => this.findings.judged(moment),
      survival: () => this.findings.survival(moment),
      hasObjectives: this.findings.objectives.length > 0,
      objectiveSpans: (from, to) => this.findings.objectiveSpans(moment, from, to),
      earlier: async (time) => {
        const then = await this.moments.earlier(moment, time);
        return then && this.#contextOf(then);
      },
      withDetails: (findings) => this.findings.detailAll(moment, findings),
      usageHistory: (periodMs) => this.rollups.usageHistory(moment, periodMs),
    };
  }

  #cached<T>(moment: Moment, key: CacheKey, compute: (context: AnswerContext) => Promise<T>): Promise<T> {
    const { cluster, at, view, signal } = moment;
    const visible = key.isSameForAll ? EVERY_NAMESPACE : moment.visible;
    const name = `${key.name} ${visible.key}`;
    const cache = this.#caches.get(name) ?? new AnswerCache<unknown, number>(MAX_ANSWERS_PER_NAME);
    this.#caches.set(name, cache);
    const lastsUntilChange = key.dependsOnlyOnView === true && at === undefined;
    return cache.get(JSON.stringify([cluster.name, at, key.parameters]), {
      state: view.revision,
      isFresh: (known) => (lastsUntilChange && known.state === view.revision) || isTooCostlyToRepeat(known),
      compute: (abandoned) => compute(this.#contextOf({ ...moment, visible, view: view.fork(), signal: abandoned })),
      signal,
    }) as Promise<T>;
  }
}
