import { z } from 'zod';
import { configSchema } from '@bayplan/api/config';
import { memoise } from '@bayplan/common';

/** A place in the configuration, as keys and indexes from its root. */
export type Path = readonly (string | number)[];

type Shape = z.core.JSONSchema.JSONSchema;

const isShape = (value: unknown): value is Shape =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const shapeOf = memoise((schema: z.ZodType): Shape => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));

function childrenOf(shape: Shape): [string, Shape][] {
  const { properties = {}, propertyNames, additionalProperties, oneOf = [] } = shape;
  const recordKeys = isShape(propertyNames) ? (propertyNames.enum ?? []) : [];
  return [...Object.entries(properties), ...recordKeys.map((key) => [String(key), additionalProperties] as const)]
    .flatMap(([key, child]): [string, Shape][] => (isShape(child) ? [[key, child]] : []))
    .concat(oneOf.flatMap(childrenOf));
}

/** The keys that the configuration knows at a place. */
export function keysAt(path: Path): string[] {
  const shape = path.reduce<Shape | undefined>((parent, part) => {
    if (typeof part === 'number') return isShape(parent?.items) ? parent.items : undefined;
    return parent && childrenOf(parent).find(([key]) => key === part)?.[1];
  }, shapeOf(configSchema));
  return shape ? [...new Set(childrenOf(shape).map(([key]) => key))] : [];
}

export interface EnvironmentKey {
  /** `alerts.groupWait` is `BAYPLAN_ALERTS_GROUP_WAIT`. */
  readonly variable: string;
  readonly path: readonly string[];
  /** As in JSON Schema, but `yaml` for a list of objects, and for keys that the user chooses. */
  readonly type: unknown;
}

const isText = (shape: unknown): boolean => isShape(shape) && (shape.anyOf?.every(isText) ?? shape.type === 'string');

export function environmentKeys(shape = shapeOf(configSchema), path: readonly string[] = []): EnvironmentKey[] {
  const { type, items } = shape;
  const children = type === 'object' ? childrenOf(shape) : [];
  if (children.length > 0) return children.flatMap(([key, child]) => environmentKeys(child, [...path, key]));
  const words = path.join('_').replaceAll(/([a-z\d])([A-Z])/g, '$1_$2');
  return [
    {
      variable: `BAYPLAN_${words.replaceAll('-', '_').toUpperCase()}`,
      path,
      type: type === 'object' || (type === 'array' && !isText(items)) ? 'yaml' : type,
    },
  ];
}
