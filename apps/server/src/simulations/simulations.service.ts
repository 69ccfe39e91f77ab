import { Injectable } from '@nestjs/common';
import { simulate } from '@bayplan/analysis/simulation';
import type { Simulation, SimulationStep } from '@bayplan/api/simulation';
import { runInSlices } from '@bayplan/slices';
import { readManifests } from '@bayplan/sources/files';
import { Moments } from '../clusters/moments';
import { Settings } from '../settings';
import { SimulationSlots } from './simulation-slots';

@Injectable()
export class SimulationsService {
  constructor(
    private readonly moments: Moments,
    private readonly slots: SimulationSlots,
    private readonly settings: Settings,
  ) {}

  run(
    cluster: string,
    at: string | undefined,
    steps: readonly SimulationStep[],
    signal: AbortSignal,
  ): Promise<Simulation> {
    return this.slots.run(async () => {
      const read = steps.map((step) =>
        step.type === 'apply' ? { ...step, objects: readManifests(step.manifest) } : step,
      );
      const { view } = await this.moments.open(cluster, at, signal);
      return runInSlices(simulate(view.fork(), read, this.settings.scheduler), signal);
    });
  }
}
