import { Injectable } from '@nestjs/common';
import { describeRemoval, rankDisruptions, savedDisruptions, savedRemovals } from '@bayplan/answers';
import type { Disruptions, DisruptionsQuery, RemovalsPage, RemovalsQuery } from '@bayplan/api/removals';
import { isTestimony, type PlacementEvent } from '@bayplan/cluster';
import { addToGroup } from '@bayplan/common';
import { formatTime } from '@bayplan/format';
import { runInSlices } from '@bayplan/slices';
import { steadyNow } from '../clock';
import { chosenNow } from '../clusters/chosen-namespaces';
import { Clusters } from '../clusters/clusters';
import type { ObservedCluster } from '../clusters/observed-cluster';
import type { Read } from '../clusters/read';
import { describeGap } from './describe';
import { resolveFilters } from './event-filters';
import { NO_HISTORY, pageWithGaps, startOf } from './events';
import { Histories } from './histories';
import { askedRange } from './range';

/** Who removed which pods: from the history, or for a file from its pods and Events. */
@Injectable()
export class Removals {
  readonly #savedEvents = new Map<ObservedCluster, PlacementEvent[]>();

  constructor(
    private readonly histories: Histories,
    clusters: Clusters,
  ) {
    for (const cluster of clusters.all.filter(({ source }) => source.origin === 'file')) {
      cluster.observe({
        event: (event) => {
          if (isTestimony(event)) addToGroup(this.#savedEvents, cluster, event);
        },
      });
    }
  }

  async page(read: Read, query: RemovalsQuery): Promise<RemovalsPage> {
    const { cluster, signal } = read;
    const [range, reader] = [askedRange(query), this.histories.of(cluster)?.reader()];
    if (!reader) return runInSlices(savedRemovals(this.#saved(read), query), signal);
    const start = startOf(query.cursor);
    const { subjects, unmatched } = await resolveFilters(reader, read, query);
    const extent = await reader.extent();
    if (!extent) return { ...NO_HISTORY, unmatched };
    const search = { ...range, ...subjects, actors: query.actor, startSeq: start.seq, limit: query.limit };
    const { removals, nextSeq } = await reader.removals(search);
    const asked = { ...range, newestFirst: true, began: start.time };
    const next = nextSeq === undefined ? undefined : `${nextSeq}+0`;
    return { ...(await pageWithGaps(reader, extent, asked, removals.map(describeRemoval), next)), unmatched };
  }

  async ranking(read: Read, query: DisruptionsQuery): Promise<Disruptions> {
    const { cluster, signal } = read;
    const [range, reader] = [askedRange(query), this.histories.of(cluster)?.reader()];
    if (!reader) return runInSlices(savedDisruptions(this.#saved(read), query), signal);
    const { lists } = chosenNow(read, query);
    const extent = await reader.extent();
    if (!extent) return { items: [], next: null, gaps: [], keptFrom: null };
    const now = Math.max(steadyNow(), extent.lastTime);
    const [from, to] = [Math.max(range.from ?? 0, extent.keptFrom), Math.min(range.to ?? now, now)];
    const [counts, gaps] = await Promise.all([reader.countDisruptions(from, to, lists), reader.gaps(extent, from, to)]);
    return { ...rankDisruptions(counts, query), gaps: gaps.map(describeGap), keptFrom: formatTime(extent.keptFrom) };
  }

  #saved({ cluster, visible }: Read) {
    return { view: cluster.view.fork(), visible, events: this.#savedEvents.get(cluster) ?? [] };
  }
}
