import { Module } from '@nestjs/common';
import { ClustersModule } from '../clusters/clusters.module';
import { HistoryModule } from '../history/history.module';
import { LastStep } from './last-step';

@Module({ imports: [ClustersModule, HistoryModule], providers: [LastStep], exports: [LastStep] })
export class ScopeModule {}
