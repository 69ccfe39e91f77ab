import type { Exposure, Risk, WorkloadExposure } from '@bayplan/api/alerts';
import { formatDuration, MINUTE } from '../format';
import { useQuery } from '../url/query';
import { RISK_LABELS } from './alert-state';

export const PERIODS = ['24h', '7d', '30d'].map((value) => ({ value, label: value }));

export const usePeriod = () =>
  useQuery(
    'period',
    '7d',
    PERIODS.map(({ value }) => value),
  );

export const formatMinutes = (minutes: number): string => formatDuration(minutes * MINUTE);

/** "one node for 3h, single replica for 20m". */
export const describeRisks = ({ minutesByRisk }: WorkloadExposure): string =>
  (Object.entries(minutesByRisk) as [Risk, number][])
    .filter(([, minutes]) => minutes > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([risk, minutes]) => `${RISK_LABELS[risk].toLowerCase()} for ${formatMinutes(minutes)}`)
    .join(', ');

export const describeCoverage = ({ observedMinutes, unobservedMinutes }: Exposure): string =>
  `${formatMinutes(observedMinutes)} of the period was observed${unobservedMinutes < 1 ? '' : '; the rest counts as neither safe nor exposed'}.`;
