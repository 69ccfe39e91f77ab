import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module';
import { AlertsModule } from '../alerts/alerts.module';
import { CapacityModule } from '../capacity/capacity.module';
import { ClustersModule } from '../clusters/clusters.module';
import { ContextsModule } from '../contexts/contexts.module';
import { ExplanationsModule } from '../explanations/explanations.module';
import { FindingsModule } from '../findings/findings.module';
import { FleetModule } from '../fleet/fleet.module';
import { HistoryModule } from '../history/history.module';
import { IncidentsModule } from '../incidents/incidents.module';
import { ReloadModule } from '../reload/reload.module';
import { ScopeModule } from '../scope/scope.module';
import { SettingsModule } from '../settings.module';
import { SimulationsModule } from '../simulations/simulations.module';
import { AllHandlers } from './all-handlers';
import { QuestionRouter } from './question-router';

@Module({
  imports: [
    AccessModule,
    AlertsModule,
    CapacityModule,
    ClustersModule,
    ContextsModule,
    ExplanationsModule,
    FindingsModule,
    FleetModule,
    HistoryModule,
    IncidentsModule,
    ReloadModule,
    ScopeModule,
    SettingsModule,
    SimulationsModule,
  ],
  providers: [AllHandlers, QuestionRouter],
})
export class QuestionsModule {}
