import { ANNOTATIONS, type ControllerRecord } from '@bayplan/cluster';
import { counted, listed } from '@bayplan/format';
import { sameContent } from '@bayplan/common';
import { created, deleted, updated, type EventDefinition } from './event-definition';

const imagesOf = (record: ControllerRecord | undefined) => record?.template?.spec.containers.map(({ image }) => image);

/** The controller's own count where there is one: it also rises for changes to what is not kept, such as a restart. */
const revisionOf = ({ kind, annotations, updateRevision, progress, template }: ControllerRecord) => {
  if (kind === 'Deployment') return annotations?.[ANNOTATIONS.revision];
  if (kind === 'Rollout') return progress?.currentHash;
  return kind === 'StatefulSet' ? updateRevision : template;
};

function beganRollout(before: ControllerRecord, after: ControllerRecord): boolean {
  if (after.kind === 'Job' || after.kind === 'CronJob') return false;
  const [old, current] = [revisionOf(before), revisionOf(after)];
  if (old === undefined) return current === undefined && !sameContent(before.template, after.template);
  return !sameContent(old, current);
}

function rolloutOf(record: ControllerRecord): string {
  const revision = revisionOf(record);
  const images = listed(imagesOf(record) ?? []);
  return `began to roll out ${typeof revision === 'string' ? `revision ${revision}` : 'a new template'}${images && ` (${images})`}`;
}

export const WORKLOAD_EVENTS = {
  'workload-created': { holds: created, says: () => 'was created' },
  'workload-scaled': {
    holds: updated((before, after) => before.replicas !== after.replicas),
    says: (record, before) => `was scaled from ${before?.replicas ?? 0} to ${counted(record.replicas ?? 0, 'replica')}`,
  },
  rollout: { holds: updated(beganRollout), says: rolloutOf },
  'workload-deleted': { holds: deleted, says: () => 'was deleted' },
} satisfies Record<string, EventDefinition<ControllerRecord>>;
