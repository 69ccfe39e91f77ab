import { Controller, Get, Param, Query } from '@nestjs/common';
import { rankOf, withoutDetails } from '@bayplan/analysis/findings';
import { atQuerySchema, pageSchema, type AtQuery, type Page } from '@bayplan/api/common';
import { findingSchema, findingsQuerySchema, type Finding, type FindingsQuery } from '@bayplan/api/findings';
import { NotFoundError } from '@bayplan/cluster';
import { Clusters } from '../clusters/clusters';
import { Moments } from '../clusters/moments';
import { Answers, CLUSTER_ROUTE } from '../http/answers';
import { ClientSignal } from '../http/client-signal';
import { mapPage, pageOf } from '../http/paging';
import { selectFindings } from './filters';
import { FindingsService } from './findings.service';

@Controller(`${CLUSTER_ROUTE}/findings`)
export class FindingsController {
  constructor(
    private readonly clusters: Clusters,
    private readonly moments: Moments,
    private readonly findings: FindingsService,
  ) {}

  @Get()
  @Answers('Findings, worst first', pageSchema(findingSchema))
  async list(
    @Param('cluster') cluster: string,
    @Query({ schema: findingsQuerySchema }) query: FindingsQuery,
    @ClientSignal() signal: AbortSignal,
  ): Promise<Page<Finding>> {
    const moment = await this.moments.open(cluster, query.at, signal);
    const page = pageOf(selectFindings(await this.findings.judged(moment), query), rankOf, query);
    if (query.details === 'false') return mapPage(page, withoutDetails);
    return { ...page, items: await this.findings.detailAll(moment, page.items, signal) };
  }

  @Get(':id')
  @Answers('One finding, with its fixes checked afresh', findingSchema)
  async one(
    @Param('cluster') cluster: string,
    @Param('id') id: string,
    @Query({ schema: atQuerySchema }) { at }: AtQuery,
  ): Promise<Finding> {
    const finding = await this.findings.detail(this.clusters.named(cluster), id, at);
    if (!finding) throw new NotFoundError(`The finding "${id}" ${at ? 'did not hold then' : 'does not hold now'}.`);
    return finding;
  }
}
