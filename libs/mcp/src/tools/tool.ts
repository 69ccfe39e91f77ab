import { z } from 'zod';
import { nameSchema, timeSchema } from '@bayplan/api/common';
import { namespaceFilterSchema } from '@bayplan/api/namespace-filter';
import type { BodyOf, ClusterQuestion, ParametersOf, ResponseTo } from '@bayplan/api/questions';
import type { Part } from './text';

/** All that a tool can reach. It has only the table of questions, so it needs no access rules of its own. */
export type Ask = <Name extends ClusterQuestion>(
  name: Name,
  parameters: ParametersOf<Name>,
  body?: BodyOf<Name>,
) => Promise<ResponseTo<Name>>;

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** Besides `cluster`, which every tool takes. */
  readonly input: Shape;
  /** Paragraphs, of which the last are dropped where the answer is too long. */
  answer(ask: Ask, input: z.output<z.ZodObject<Shape>>): Promise<Part[]>;
}

export const defineTool = <Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool<Shape> => tool;

export const clusterInput = nameSchema.optional().describe('Needed only where Bayplan follows several clusters');

/** Its JSON Schema would otherwise hold a pattern of 300 characters. */
export const timeInput = z.string().pipe(timeSchema).optional();

export const atInput = timeInput.describe(
  'A past instant in RFC 3339, such as 2026-01-31T09:30:00Z. The default is now.',
);

export const namespaceInputs = {
  namespace: namespaceFilterSchema.shape.namespace.describe('Only these namespaces, as in payments,team-*'),
  namespaceSelector: namespaceFilterSchema.shape.namespaceSelector.describe('By their labels, as in team=payments'),
};
