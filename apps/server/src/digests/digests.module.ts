import { Module } from '@nestjs/common';
import { AlertsModule } from '../alerts/alerts.module';
import { ContextsModule } from '../contexts/contexts.module';
import { FindingsModule } from '../findings/findings.module';
import { HistoryModule } from '../history/history.module';
import { Digests } from './digests';

@Module({ imports: [AlertsModule, ContextsModule, FindingsModule, HistoryModule], providers: [Digests] })
export class DigestsModule {}
