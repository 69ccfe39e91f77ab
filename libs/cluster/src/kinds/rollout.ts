import { condition, flag, identifier, integer, missing, object, optionalObject, text, time } from '../fields/read';
import { LIST, message } from '../fields/schema';
import { CONTROLLER_CONDITION, readFailure, readTemplate, TEMPLATE, type ControllerRecord } from '../parts/controller';
import { DELIVERY_PROGRESS, DELIVERY_STRATEGY, readDeliveryStrategy, readProgress } from '../parts/delivery';
import { METADATA } from '../parts/metadata';
import { readSelector, SELECTOR } from '../parts/selectors';
import { defineKind } from './descriptor';

const CONDITION = [...CONTROLLER_CONDITION, ...message({ status: ['text'] })];

/** Argo Rollouts'. OpenKruise has a kind of this name too, which owns no pods. */
export const ROLLOUT = defineKind({
  kind: 'Rollout',
  group: 'argoproj.io',
  versions: ['v1alpha1'],
  plural: 'rollouts',
  scope: 'namespace',
  mayBeAbsent: true,
  neededFor: 'rollout checks and patches for Argo Rollouts',
  fields: message({
    metadata: [METADATA],
    spec: [
      message({
        replicas: ['int'],
        selector: [SELECTOR],
        template: [TEMPLATE],
        workloadRef: [message({ kind: ['text'], name: ['text'], scaleDown: ['text'] })],
        strategy: [DELIVERY_STRATEGY],
        restartAt: ['time'],
        paused: ['bool'],
      }),
    ],
    status: [[...DELIVERY_PROGRESS, ...message({ conditions: [CONDITION, LIST] })]],
  }),
  recognisedBy: ['status.currentPodHash'],
  read(raw, metadata): ControllerRecord {
    const [spec, status] = [object(raw, 'spec'), object(raw, 'status')];
    const reference = optionalObject(spec, 'workloadRef');
    return {
      kind: 'Rollout',
      ...metadata,
      replicas: integer(spec, 'replicas') ?? 1,
      selector: readSelector(spec, 'selector'),
      // Beside a reference, the controller writes an empty one.
      template: reference ? undefined : readTemplate(spec),
      workloadRef: reference && {
        kind: identifier(reference, 'kind') ?? missing('spec.workloadRef.kind'),
        name: identifier(reference, 'name') ?? missing('spec.workloadRef.name'),
        scaleDown: text(reference, 'scaleDown'),
      },
      strategy: readDeliveryStrategy(object(spec, 'strategy')),
      restartAt: time(spec, 'restartAt'),
      paused: flag(spec['paused']),
      stalled: flag(condition(status, 'Progressing')['reason'] === 'ProgressDeadlineExceeded'),
      failure: readFailure(status),
      progress: readProgress(status),
    };
  },
});
