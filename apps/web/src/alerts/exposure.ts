import type { Exposure, Risk, WorkloadExposure } from '@bayplan/api/alerts';
import { formatDuration, MINUTE } from '../format';

export const RISK_PHRASES: Record<Risk, string> = {
  'single-replica': 'as a single replica',
  node: 'on one node',
  zone: 'in one zone',
  domain: 'in one domain',
  quorum: 'with its quorum at risk',
};

export const formatMinutes = (minutes: number): string => formatDuration(minutes * MINUTE);

/** "3h on one node, 20m as a single replica". */
export const describeRisks = ({ minutesByRisk }: WorkloadExposure): string =>
  (Object.entries(minutesByRisk) as [Risk, number][])
    .filter(([, minutes]) => minutes > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([risk, minutes]) => `${formatMinutes(minutes)} ${RISK_PHRASES[risk]}`)
    .join(', ');

export const describeCoverage = ({ observedMinutes, unobservedMinutes }: Exposure): string =>
  `${formatMinutes(observedMinutes)} of the period was observed${unobservedMinutes < 1 ? '' : '; the rest counts as neither safe nor exposed'}.`;
