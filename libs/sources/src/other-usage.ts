import type { UsageSample } from '@bayplan/cluster';
import { messageOf } from '@bayplan/common';

/** Either half may be missing. `problem` is a sentence that says which, and why. */
export interface UsageReading {
  readonly sample: UsageSample | undefined;
  readonly problem: string | undefined;
}

/** Reads usage from somewhere other than the metrics API. */
export type OtherUsage = () => Promise<UsageSample | undefined>;

/** Asks the other source only for a half that is missing. */
export async function completeUsage(reading: UsageReading, readOther: OtherUsage | undefined): Promise<UsageReading> {
  const { sample, problem } = reading;
  if (!readOther || (sample && !problem)) return reading;
  let other: UsageSample | undefined;
  try {
    other = await readOther();
  } catch (error) {
    return { sample, problem: [problem, messageOf(error)].filter(Boolean).join(' ') };
  }
  if (!other) return reading;
  const nodes = sample?.nodes.size ? sample.nodes : other.nodes;
  const whole = { ...(sample?.pods.size ? sample : other), nodes };
  if (nodes.size > 0 && whole.pods.size > 0) return { sample: whole, problem: undefined };
  const half = nodes.size > 0 ? 'pods' : 'nodes';
  return { sample: whole, problem: `The usage of ${half} is unknown: neither the metrics API nor Prometheus has it.` };
}
