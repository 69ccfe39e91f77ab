import { Injectable } from '@nestjs/common';
import type { Caller } from '@bayplan/api/access';
import type { Handlers } from '../http/handlers';
import { Reloads } from './reloads';

const seesEverything = (caller: Caller | undefined) =>
  caller?.grants.some(({ clusters, namespaces }) => clusters.includes('*') && namespaces.includes('*'));

@Injectable()
export class ReloadAnswers {
  constructor(private readonly reloads: Reloads) {}

  readonly handlers = {
    // A fault quotes no value, but a key may be another team's label.
    '/config-status': ({ caller }) => {
      const { status } = this.reloads;
      return status.refused && !seesEverything(caller)
        ? { ...status, refused: { ...status.refused, faults: [] } }
        : status;
    },
  } satisfies Partial<Handlers>;
}
