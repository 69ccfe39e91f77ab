import { UserError } from '@bayplan/common';

/**
 * - `too-large`: a smaller query may be answered.
 * - `unavailable`: the same query may be answered later.
 * - `partial`: a part of the store did not answer, so what came is not used.
 * - `refused`: somebody has to put the settings right.
 */
export type PrometheusFault = 'too-large' | 'unavailable' | 'partial' | 'refused';

/** Its message holds no credential, so it may be logged and shown. */
export class PrometheusError extends UserError {
  constructor(
    readonly fault: PrometheusFault,
    message: string,
  ) {
    super(message);
  }
}
