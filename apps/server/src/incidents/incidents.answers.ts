import { Injectable } from '@nestjs/common';
import { incidentAmong } from '@bayplan/analysis/incidents';
import type { Page } from '@bayplan/api/common';
import type { Incident, IncidentDetail, IncidentsQuery } from '@bayplan/api/incidents';
import { NotFoundError } from '@bayplan/common';
import { ID, idAfter, NOTHING, pageById, registrationOf } from '../alerts/stored-rows';
import { steadyNow } from '../clock';
import { chosenNow } from '../clusters/chosen-namespaces';
import type { Read } from '../clusters/read';
import { Histories } from '../history/histories';
import { askedRange } from '../history/range';
import type { Handlers } from '../http/handlers';
import { describeDetail, describeIncident } from './describe';

/** Answers from the database, so that a standby gives the same as the collector. */
@Injectable()
export class IncidentsAnswers {
  constructor(private readonly histories: Histories) {}

  readonly handlers = {
    incidents: (read, query) => this.#list(read, query),
    'incidents/{id}': (read, { id }) => this.#one(read, id),
  } satisfies Partial<Handlers>;

  async #list(read: Read, query: IncidentsQuery): Promise<Page<Incident>> {
    const [{ cluster, visible }, { cursor, limit, state }] = [read, query];
    const namespaces = chosenNow(read, query).lists;
    const search = { ...askedRange(query), state, namespaces, beforeId: idAfter(cursor), limit: limit + 1 };
    if (!this.histories.of(cluster)) return NOTHING;
    const { database, clusterId } = registrationOf(this.histories, cluster);
    const rows = await database.incidents.list(clusterId, search);
    return pageById(
      rows.map((stored) => describeIncident(incidentAmong(stored, visible), steadyNow())),
      limit,
    );
  }

  async #one({ cluster, visible }: Read, id: string): Promise<IncidentDetail> {
    const { database, clusterId } = registrationOf(this.histories, cluster);
    const stored = ID.test(id) && (await database.incidents.get(clusterId, id));
    const seen = stored && incidentAmong(stored, visible);
    if (seen && seen.record.casualties.length > 0) return describeDetail(seen, steadyNow());
    throw new NotFoundError(`There is no incident ${JSON.stringify(id)}. One is kept for as long as the history.`);
  }
}
