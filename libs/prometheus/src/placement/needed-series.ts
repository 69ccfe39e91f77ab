import type { NeededSeries } from '../usage/diagnose';
import { SERIES } from './queries';

const { taint, deletion: _deletion, ...always } = SERIES;
const without = 'causes from before Bayplan was installed say less';

/** A pod has a time of deletion only while it terminates, so that series is not looked for. */
export const PLACEMENT_SERIES: readonly NeededSeries[] = [
  ...Object.values(always).map((metric) => ({ metric, without })),
  { metric: taint, without: `${without}, unless no node has a taint` },
];
