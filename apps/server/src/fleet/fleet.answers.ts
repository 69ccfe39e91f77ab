import { Injectable } from '@nestjs/common';
import type { Caller } from '@bayplan/api/access';
import type { Cluster } from '@bayplan/api/clusters';
import { namespacesOf } from '@bayplan/api/grants';
import { reachOf } from '../access/reach';
import { Clusters } from '../clusters/clusters';
import { Histories } from '../history/histories';
import type { Handlers } from '../http/handlers';
import { ClusterReports, reportWithin } from './cluster-reports';

const maySee = (caller: Caller | undefined, cluster: string) => caller && namespacesOf(caller, cluster);

@Injectable()
export class FleetAnswers {
  constructor(
    private readonly clusters: Clusters,
    private readonly reports: ClusterReports,
    private readonly histories: Histories,
  ) {}

  readonly handlers = {
    '/clusters': ({ caller }) => ({
      items: this.clusters.all.filter(({ name }) => maySee(caller, name)).map(({ name }) => this.#report(caller, name)),
    }),

    '/clusters/{cluster}': ({ caller }, { cluster }) => this.#report(caller, cluster),

    '/fleet': async ({ caller }) => {
      const { database, all } = this.histories;
      const held = new Set(all.map(({ lease }) => lease?.clusterId));
      const stored = (await database?.leases.clusters()) ?? [];
      return {
        items: stored
          .filter(({ name, collected, recordedThrough }) => (collected || recordedThrough) && maySee(caller, name))
          .map(({ id, name, collected, publicUrl, recordedThrough }) => ({
            name,
            collector: held.has(id) ? 'this-process' : collected ? 'another-process' : 'none',
            url: publicUrl,
            recordedThrough: recordedThrough?.toISOString() ?? null,
          })),
      };
    },
  } satisfies Partial<Handlers>;

  #report(caller: Caller | undefined, name: string): Cluster {
    const { cluster, visible } = reachOf(caller, this.clusters, name);
    return reportWithin(this.reports.of(cluster), visible);
  }
}
