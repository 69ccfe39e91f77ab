import { Global, Module } from '@nestjs/common';
import { ClusterReports } from './cluster-reports';
import { Clusters } from './clusters';
import { ClustersController } from './clusters.controller';
import { Moments } from './moments';

@Global()
@Module({
  controllers: [ClustersController],
  providers: [Clusters, ClusterReports, Moments],
  exports: [Clusters, ClusterReports, Moments],
})
export class ClustersModule {}
