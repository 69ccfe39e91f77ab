import { Module } from '@nestjs/common';
import { ClustersModule } from '../clusters/clusters.module';
import { HistoryModule } from '../history/history.module';
import { RollupsModule } from '../rollups/rollups.module';
import { ClusterReports } from './cluster-reports';
import { FleetAnswers } from './fleet.answers';

@Module({
  imports: [ClustersModule, HistoryModule, RollupsModule],
  providers: [ClusterReports, FleetAnswers],
  exports: [ClusterReports, FleetAnswers],
})
export class FleetModule {}
