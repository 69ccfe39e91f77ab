import { Controller, Get, Header, ServiceUnavailableException } from '@nestjs/common';
import { Registry } from 'prom-client';
import { OpenTo } from '../http/open-to';
import { Readiness } from './readiness';

@Controller()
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
    const reasonsNotReady = this.readiness.reasonsNotReady();
    if (reasonsNotReady.length > 0) throw new ServiceUnavailableException(reasonsNotReady.join(' '));
    return 'ok';
  }

  @Get('metrics')
  @OpenTo('unlimited')
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  metrics(): Promise<string> {
    return this.registry.metrics();
  }
}
