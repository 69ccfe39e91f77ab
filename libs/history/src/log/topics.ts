import { hash } from 'node:crypto';
import { objectKey, type PlacementEvent, type RemovalActor } from '@bayplan/cluster';
import { eventTypesOf, subjectsOf, type EventType, type Subjects } from '../events/events';
import type { Entry } from '../events/entry';

// Topics are stored, and pruning finds a page's rows by naming its topics again: these names must not change.

export const typeTopic = (type: EventType): string => `type:${type}`;

/** The same for an Event that is listed again. */
export const occurrenceTopic = ({ uid, count }: PlacementEvent): string => `occurrence:${uid}:${count}`;

/** Of every removal that was attributed when it was recorded. */
export const ATTRIBUTED_TOPIC = 'removal:attributed';

export const actorTopic = (actor: RemovalActor): string => `removal:${actor}`;

function removalTopics(entry: Entry): string[] {
  if (entry.type !== 'change' && entry.type !== 'event') return [];
  const { removal, revised = [] } = entry;
  return removal ? [ATTRIBUTED_TOPIC, actorTopic(removal.actor)] : revised.map(({ actor }) => actorTopic(actor));
}

/** The rarest first. */
export function subjectTopics({ pod, workload, node, namespace }: Subjects): string[] {
  return [
    pod && `pod:${objectKey(pod)}`,
    workload && `workload:${workload}`,
    node && `node:${node}`,
    namespace && `namespace:${namespace}`,
  ].filter((topic): topic is string => Boolean(topic));
}

/** As decimal text, which both drivers pass on as a `bigint`. */
export const hashOf = (topic: string): string =>
  BigInt.asIntN(64, BigInt(`0x${hash('sha256', topic).slice(0, 16)}`)).toString();

function topicsOf(entry: Entry): string[] {
  const types = eventTypesOf(entry);
  if (types.length === 0) return [];
  const occurrence = entry.type === 'event' ? [occurrenceTopic(entry.event)] : [];
  return [...types.map(typeTopic), ...subjectTopics(subjectsOf(entry)), ...occurrence, ...removalTopics(entry)];
}

export function topicsAmong(entries: readonly Entry[]): Set<string> {
  const topics = new Set<string>();
  for (const entry of entries) for (const topic of topicsOf(entry)) topics.add(topic);
  return topics;
}

/** As the text of an array, which Prisma would otherwise inspect and convert item by item. */
export const topicHashesOf = (entries: readonly Entry[]): string =>
  `{${Array.from(topicsAmong(entries), hashOf).join()}}`;
