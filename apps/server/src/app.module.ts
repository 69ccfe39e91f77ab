import { Module, type DynamicModule } from '@nestjs/common';
import { AccessModule } from './access/access.module';
import { AlertsModule } from './alerts/alerts.module';
import { CapacityModule } from './capacity/capacity.module';
import { ClustersModule } from './clusters/clusters.module';
import { ExplanationsModule } from './explanations/explanations.module';
import { FeedModule } from './feed/feed.module';
import { FindingsModule } from './findings/findings.module';
import { HistoryModule } from './history/history.module';
import { InventoryModule } from './inventory/inventory.module';
import { MapModule } from './map/map.module';
import { OperationsModule } from './operations/operations.module';
import { RollupsModule } from './rollups/rollups.module';
import { Settings } from './settings';
import { SimulationsModule } from './simulations/simulations.module';
import { UsageModule } from './usage/usage.module';

@Module({
  imports: [
    AccessModule,
    ClustersModule,
    OperationsModule,
    HistoryModule,
    InventoryModule,
    FindingsModule,
    AlertsModule,
    ExplanationsModule,
    MapModule,
    FeedModule,
    SimulationsModule,
    RollupsModule,
    CapacityModule,
    UsageModule,
  ],
})
class AppModule {}

export const appModule = (settings: Settings): DynamicModule => ({
  module: AppModule,
  global: true,
  providers: [{ provide: Settings, useValue: settings }],
  exports: [Settings],
});
