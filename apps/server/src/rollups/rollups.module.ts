import { Module } from '@nestjs/common';
import { ClustersModule } from '../clusters/clusters.module';
import { HistoryModule } from '../history/history.module';
import { OperationsModule } from '../operations/operations.module';
import { SettingsModule } from '../settings.module';
import { BackfillMetrics } from './backfill.metrics';
import { Rollups } from './rollups';

@Module({
  imports: [ClustersModule, HistoryModule, OperationsModule, SettingsModule],
  providers: [Rollups, BackfillMetrics],
  exports: [Rollups],
})
export class RollupsModule {}
