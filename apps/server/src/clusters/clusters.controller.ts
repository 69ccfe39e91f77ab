import { Controller, Get, Param } from '@nestjs/common';
import { clusterListSchema, clusterSchema, type Cluster } from '@bayplan/api/clusters';
import { Answers } from '../http/answers';
import { NoQuery } from '../http/validation';
import { ClusterReports } from './cluster-reports';
import { Clusters } from './clusters';

@Controller('api/v1/clusters')
@NoQuery()
export class ClustersController {
  constructor(
    private readonly clusters: Clusters,
    private readonly reports: ClusterReports,
  ) {}

  @Get()
  @Answers('The clusters that this process follows', clusterListSchema)
  list(): { items: Cluster[] } {
    return { items: this.clusters.all.map((cluster) => this.reports.of(cluster)) };
  }

  @Get(':cluster')
  @Answers('One cluster', clusterSchema)
  one(@Param('cluster') name: string): Cluster {
    return this.reports.of(this.clusters.named(name));
  }
}
