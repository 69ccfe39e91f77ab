import { Controller, Get } from '@nestjs/common';
import { fleetSchema, type Fleet } from '@bayplan/api/history';
import { Answers } from '../http/answers';
import { NoQuery } from '../http/validation';
import { Histories } from './histories';

@Controller('api/v1/fleet')
@NoQuery()
export class FleetController {
  constructor(private readonly histories: Histories) {}

  @Get()
  @Answers('Every cluster in the database, and the process that collects it', fleetSchema)
  async fleet(): Promise<Fleet> {
    const { database, all } = this.histories;
    const held = new Set(all.map(({ lease }) => lease?.clusterId));
    const stored = (await database?.leases.clusters()) ?? [];
    return {
      items: stored
        .filter(({ collected, recordedThrough }) => collected || recordedThrough)
        .map(({ id, name, collected, publicUrl, recordedThrough }) => ({
          name,
          collector: held.has(id) ? 'this-process' : collected ? 'another-process' : 'none',
          url: publicUrl,
          recordedThrough: recordedThrough?.toISOString() ?? null,
        })),
    };
  }
}
