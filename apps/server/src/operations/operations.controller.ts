import { Controller, Get, Header, ServiceUnavailableException } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { Registry } from 'prom-client';
import { OpenTo } from '../access/open-to';
import { Readiness } from './readiness';

@Controller()
@ApiExcludeController()
export class OperationsController {
  constructor(
    private readonly readiness: Readiness,
    private readonly registry: Registry,
  ) {}

  @Get('healthz')
  @OpenTo('probes')
  health(): string {
    return 'ok';
  }

  @Get('readyz')
  @OpenTo('probes')
  ready(): string {
    const obstacles = this.readiness.obstacles();
    if (obstacles.length > 0) throw new ServiceUnavailableException(obstacles.join(' '));
    return 'ok';
  }

  @Get('metrics')
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  metrics(): Promise<string> {
    return this.registry.metrics();
  }
}
