import { Module } from '@nestjs/common';
import { FindingsModule } from '../findings/findings.module';
import { HistoryModule } from '../history/history.module';
import { MomentsModule } from '../moments/moments.module';
import { OperationsModule } from '../operations/operations.module';
import { SettingsModule } from '../settings.module';
import { AlertsAnswers } from './alerts.answers';
import { AlertsService } from './alerts.service';

@Module({
  imports: [FindingsModule, HistoryModule, MomentsModule, OperationsModule, SettingsModule],
  providers: [AlertsAnswers, AlertsService],
  exports: [AlertsService, AlertsAnswers],
})
export class AlertsModule {}
