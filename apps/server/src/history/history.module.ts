import { Global, Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { FleetController } from './fleet.controller';
import { GapNotice } from './gap-notice';
import { Histories } from './histories';
import { HistoryMonitor } from './history-monitor';
import { HistoryController } from './history.controller';

@Global()
@Module({
  controllers: [HistoryController, FleetController],
  providers: [Histories, HistoryMonitor, { provide: APP_INTERCEPTOR, useClass: GapNotice }],
  exports: [Histories],
})
export class HistoryModule {}
