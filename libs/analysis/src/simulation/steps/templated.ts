import type { ControllerRecord, PodTemplate, WorkloadRef } from '@bayplan/cluster';

export type Templated = ControllerRecord & { readonly template: PodTemplate };

export const refOf = ({ namespace, kind, name }: ControllerRecord): WorkloadRef => ({ namespace, kind, name });

export const REPLACED = 'The new revision replaces it.';
