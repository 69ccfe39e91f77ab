import { Module } from '@nestjs/common';
import { AlertQueries } from './alert-queries';
import { AlertsController } from './alerts.controller';
import { AlertsService } from './alerts.service';

@Module({ controllers: [AlertsController], providers: [AlertsService, AlertQueries] })
export class AlertsModule {}
