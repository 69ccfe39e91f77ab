import type { EventType } from '@bayplan/api/history';
import type { IconName } from '../ui/icons';
import { useQuery } from '../url/query';

const TROUBLE = new Set<EventType>(['pod-unschedulable', 'pod-oom-killed', 'node-not-ready']);

export const isTrouble = (type: EventType): boolean => TROUBLE.has(type);

export function iconOf(type: EventType): IconName {
  if (type.startsWith('pod-')) return 'pod';
  if (type.startsWith('node-')) return 'node';
  if (type.startsWith('gap')) return 'offline';
  return type === 'kubernetes-event' ? 'clock' : 'workload';
}

/** What a timeline can be narrowed to. Gaps stay in each, or a quiet stretch would pass for an uneventful one. */
const EVENT_KINDS = {
  all: { label: 'Everything', types: [] },
  placement: { label: 'Bindings and deletions', types: ['pod-bound', 'pod-unschedulable', 'pod-deleted'] },
  trouble: { label: 'Trouble', types: [...TROUBLE] },
  nodes: {
    label: 'Nodes',
    types: [
      'node-added',
      'node-ready',
      'node-not-ready',
      'node-cordoned',
      'node-uncordoned',
      'node-tainted',
      'node-untainted',
      'node-changed',
      'node-deleted',
    ],
  },
  workloads: {
    label: 'Rollouts and scaling',
    types: ['workload-created', 'workload-scaled', 'rollout', 'workload-deleted'],
  },
  kubernetes: { label: 'Kubernetes Events', types: ['kubernetes-event'] },
  gaps: { label: 'Gaps', types: ['gap'] },
} satisfies Record<string, { label: string; types: EventType[] }>;

export type EventKind = keyof typeof EVENT_KINDS;

const KINDS = Object.keys(EVENT_KINDS) as EventKind[];

export const KIND_OPTIONS = KINDS.map((value) => ({ value, label: EVENT_KINDS[value].label }));

export const useEventKind = () => useQuery('events', 'all', KINDS);

export function typesOf(kind: EventKind): string | undefined {
  const { types } = EVENT_KINDS[kind];
  return types.length > 0 ? [...new Set([...types, 'gap', 'gap-ended'])].join(',') : undefined;
}
