import { integer, object } from '../fields/read';
import { LIST, message } from '../fields/schema';
import {
  ADDED_TEMPLATE_FIELDS,
  CONTROLLER_CONDITION,
  readFailure,
  readTemplate,
  TEMPLATE,
  type ControllerRecord,
} from '../parts/controller';
import { objectFields } from '../parts/metadata';
import { readSelector, SELECTOR } from '../parts/selectors';
import { defineKind } from './descriptor';

export const REPLICA_SET = defineKind({
  kind: 'ReplicaSet',
  group: 'apps',
  versions: ['v1'],
  plural: 'replicasets',
  scope: 'namespace',
  neededFor: 'revisions of Deployments',
  fields: objectFields(
    message({ replicas: [1, 'int'], selector: [2, SELECTOR], template: [3, TEMPLATE] }),
    message({ conditions: [6, CONTROLLER_CONDITION, LIST] }),
  ),
  recognisedBy: ['spec.selector.matchLabels.pod-template-hash', 'spec.selector.matchLabels.rollouts-pod-template-hash'],
  addedFields: ['failure', ...ADDED_TEMPLATE_FIELDS],
  read(raw, metadata): ControllerRecord {
    const spec = object(raw, 'spec');
    return {
      kind: 'ReplicaSet',
      ...metadata,
      replicas: integer(spec, 'replicas') ?? 1,
      selector: readSelector(spec, 'selector'),
      template: readTemplate(spec),
      failure: readFailure(object(raw, 'status')),
    };
  },
});
