import { Module } from '@nestjs/common';
import { CapacityController } from './capacity.controller';
import { CapacityService } from './capacity.service';
import { PackingMetrics } from './packing-metrics';

@Module({ controllers: [CapacityController], providers: [CapacityService, PackingMetrics] })
export class CapacityModule {}
