/** The Kubernetes release that the client's models describe. A test holds it to the package. */
export const SCHEMA_MINOR = 34;

export interface FieldSchema {
  /** As the client writes it: `string`, `V1PodSpec`, `Array<V1Container>` or `{ [key: string]: string; }`. */
  readonly type: string;
  readonly format: string;
}

/** The fields of each Kubernetes type, by the client's name for the type. */
export type Schemas = ReadonlyMap<string, ReadonlyMap<string, FieldSchema>>;

interface Model {
  readonly attributeTypeMap?: readonly (FieldSchema & { readonly baseName: string })[];
}

const fieldsOf = (types: Record<string, string>) =>
  new Map(Object.entries(types).map(([field, type]) => [field, { type, format: '' }]));

/** The client has no model of an Argo Rollout. The parts of the type `object` are left to the reader of its record. */
const ARGO_ROLLOUT = {
  V1Rollout: {
    apiVersion: 'string',
    kind: 'string',
    metadata: 'V1ObjectMeta',
    spec: 'V1RolloutSpec',
    status: 'object',
  },
  V1RolloutSpec: {
    replicas: 'number',
    selector: 'V1LabelSelector',
    template: 'V1PodTemplateSpec',
    workloadRef: 'V1RolloutWorkloadRef',
    strategy: 'V1RolloutStrategy',
    minReadySeconds: 'number',
    revisionHistoryLimit: 'number',
    progressDeadlineSeconds: 'number',
    progressDeadlineAbort: 'boolean',
    paused: 'boolean',
    restartAt: 'Date',
    rollbackWindow: 'object',
    analysis: 'object',
  },
  V1RolloutWorkloadRef: { apiVersion: 'string', kind: 'string', name: 'string', scaleDown: 'string' },
  V1RolloutStrategy: { canary: 'object', blueGreen: 'object' },
};

async function load(): Promise<Schemas> {
  const models = await import('@kubernetes/client-node/dist/gen/models/all.js');
  const schemas = new Map<string, Map<string, FieldSchema>>();
  for (const [name, { attributeTypeMap }] of Object.entries(models as Record<string, Model>)) {
    if (attributeTypeMap) schemas.set(name, new Map(attributeTypeMap.map((field) => [field.baseName, field])));
  }
  for (const [name, types] of Object.entries(ARGO_ROLLOUT)) schemas.set(name, fieldsOf(types));
  return schemas;
}

let loaded: Promise<Schemas> | undefined;

/** On demand: only manifests and patches need them. */
export const loadSchemas = (): Promise<Schemas> => (loaded ??= load());

export const listItemType = (type: string): string | undefined =>
  type.startsWith('Array<') ? type.slice('Array<'.length, -1) : undefined;

export const mapValueType = (type: string): string | undefined =>
  type.startsWith('{') ? type.slice('{ [key: string]: '.length, -'; }'.length) : undefined;
