import { Global, Module } from '@nestjs/common';
import { Registry } from 'prom-client';
import { Clusters } from '../clusters/clusters';
import { OperationsController } from './operations.controller';
import { createRegistry } from './process-metrics';
import { Readiness } from './readiness';

@Global()
@Module({
  controllers: [OperationsController],
  providers: [Readiness, { provide: Registry, useFactory: createRegistry, inject: [Clusters] }],
  exports: [Readiness, Registry],
})
export class OperationsModule {}
