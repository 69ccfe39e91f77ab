// The report in words, for the command and the dashboard alike. It imports no schema, so that a browser can load it.
import {
  agree,
  capitalised,
  counted,
  formatCount,
  formatCpuAndMemory,
  formatDuration,
  formatPercent,
  listed,
} from '@bayplan/format';
import type { ObjectiveStatus } from './objectives';
import type { Report } from './report';
import type { RiskItem, Risks } from './risks';

export const ZONE_LABELS: Record<Report['zones'][number]['verdict'], string> = {
  outage: 'No',
  unknown: 'Not known',
  interrupted: 'With interruptions',
  degraded: 'Yes, with fewer replicas',
  unharmed: 'Yes',
};

/** In order. */
export const TIER_TITLES: Record<RiskItem['tier'], string> = {
  down: 'Down',
  'one-failure': 'One failure from an outage',
  other: 'Worth a look',
  hygiene: 'Hygiene',
};

export const STATE_LABELS: Record<ObjectiveStatus['state'], string> = {
  held: 'Held',
  missed: 'Missed',
  unknown: 'Not known',
};

/** "Held 99.2% of the last 30 days." It rounds down, so that a miss never reads as 100%. */
export function describeRecord({ history }: ObjectiveStatus): string {
  if (!history || history.heldShare === null) return '';
  const { heldShare, heldMinutes, missedMinutes, from, to } = history;
  const [knownMs, periodMs] = [(heldMinutes + missedMinutes) * 60_000, Date.parse(to) - Date.parse(from)];
  const percent = `${Math.floor(heldShare * 1000) / 10}%`;
  return knownMs > 0.99 * periodMs
    ? `Held ${percent} of the last ${formatDuration(periodMs)}.`
    : `Held ${percent} of the ${formatDuration(knownMs)} for which it is known, in the last ${formatDuration(periodMs)}.`;
}

/** What the first screen leaves out, each with the `risk` that lists it. */
export const describeSetApart = ({ managed, placeholders }: Risks['setApart']): { id: string; text: string }[] => [
  ...(managed > 0 ? [{ id: 'managed', text: `${counted(managed, 'finding')} on what the provider manages` }] : []),
  ...(placeholders > 0 ? [{ id: 'placeholders', text: `${counted(placeholders, 'finding')} on placeholders` }] : []),
];

export const describeWaste = ({ total, share }: NonNullable<Report['waste']>): string =>
  `${capitalised(formatCpuAndMemory(total, 'down'))} are requested and not used, which is up to ${formatPercent(share)} of the cluster.`;

export const titleOfReport = (cluster: string, narrowedTo: Report['narrowedTo']): string =>
  `Placement report for ${narrowedTo ? `${narrowedTo.description} in ` : ''}${cluster}`;

/** "It covers only the namespaces a and b." */
export const describeNarrowing = ({ namespaces }: NonNullable<Report['narrowedTo']>): string =>
  namespaces.length > 0
    ? `It covers only the ${agree(namespaces.length, 'namespace', 'namespaces')} ${listed(namespaces, 10)}.`
    : 'It covers no namespace that the cluster has.';

export const NO_OBJECTIVES_HERE = 'No objective covers these namespaces.';
export const NO_OBJECTIVES = 'None is configured. An objective says which workloads must survive a lost zone or node.';
export const NO_ZONES = 'No node has a zone label.';
export const NO_USAGE = 'Usage is not known, since there is no reading of the metrics API.';
export const NO_HISTORY = 'There is no history to compare with. A running Bayplan keeps one.';

export const andMore = (shown: number, count: number): string =>
  count > shown ? `And ${formatCount(count - shown)} more.` : '';
