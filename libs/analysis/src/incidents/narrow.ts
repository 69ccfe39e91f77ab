import type { NamespaceSet } from '@bayplan/common';
import type { CitedFinding, IncidentEvent, StoredIncident } from './record';

/** An incident as it is for some namespaces: all its nodes, and only their workloads. */
export function incidentAmong(stored: StoredIncident, chosen: NamespaceSet): StoredIncident {
  if (chosen.isAll) return stored;
  const { record } = stored;
  const isTheirs = ({ workload }: Pick<CitedFinding, 'workload'>) => chosen.has(workload.namespace);
  const narrowed = (event: IncidentEvent): IncidentEvent[] => {
    if (event.type.startsWith('node-')) return [event];
    const names = event.names.filter((name) => chosen.has(name.slice(0, name.indexOf('/'))));
    return names.length > 0 ? [{ ...event, names, count: names.length }] : [];
  };
  return {
    ...stored,
    record: {
      ...record,
      casualties: record.casualties.filter(isTheirs),
      events: record.events.flatMap(narrowed),
      warnings: record.warnings.filter(isTheirs),
      stacked: record.stacked.filter(isTheirs),
    },
  };
}
