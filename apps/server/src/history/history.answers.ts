import { Injectable } from '@nestjs/common';
import { requireWorkload } from '@bayplan/analysis/inventory';
import type { Gap } from '@bayplan/api/history';
import type { HistoryReader } from '@bayplan/history';
import type { Read } from '../clusters/read';
import type { Handlers } from '../http/handlers';
import { describeGap } from './describe';
import { diffOf } from './diff';
import { NO_HISTORY, pageOfEvents } from './events';
import { Histories } from './histories';
import { namesLike } from './names';
import { Removals } from './removals';
import { spreadSeriesOf } from './spread-series';
import { timelineOf } from './timeline';

@Injectable()
export class HistoryAnswers {
  constructor(
    private readonly histories: Histories,
    private readonly removals: Removals,
  ) {}

  readonly handlers = {
    events: (read, query) => {
      const history = this.histories.of(read.cluster);
      return history ? pageOfEvents(history.reader(), read, query) : NO_HISTORY;
    },

    removals: (read, query) => this.removals.page(read, query),

    disruptions: (read, query) => this.removals.ranking(read, query),

    names: (read, { text }) => namesLike(this.#readerOf(read), read, text),

    timeline: (read, query) => timelineOf(this.#readerOf(read), read, query),

    diff: (read, query) => diffOf(this.#readerOf(read), read, query),

    'workloads/{namespace}/{kind}/{name}/spread-series': async (read, { namespace, kind, name, ...range }) => {
      const workload = { namespace, kind, name };
      const series = await spreadSeriesOf(this.#readerOf(read), workload, range, read.signal);
      // One that has gone still has its past, but a mistyped name must not pass for one without replicas.
      const isEmptyUntilNow = range.to === undefined && series.points.every(({ replicas }) => replicas === 0);
      if (isEmptyUntilNow) requireWorkload(read.cluster.view, workload);
      return series;
    },
  } satisfies Partial<Handlers>;

  /** The gap that the read's instant is in, where it was not observed. */
  async gapAt({ cluster, at }: Read): Promise<Gap | undefined> {
    const gap = at === undefined ? undefined : await this.histories.of(cluster)?.reader().gapAt(at);
    return gap && describeGap(gap);
  }

  #readerOf({ cluster }: Read): HistoryReader {
    return this.histories.require(cluster).reader();
  }
}
