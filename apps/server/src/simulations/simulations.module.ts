import { Module } from '@nestjs/common';
import { FailureMatrices } from './failure-matrices';
import { SimulationSlots } from './simulation-slots';
import { SimulationsController } from './simulations.controller';
import { SimulationsService } from './simulations.service';

@Module({ controllers: [SimulationsController], providers: [SimulationsService, FailureMatrices, SimulationSlots] })
export class SimulationsModule {}
