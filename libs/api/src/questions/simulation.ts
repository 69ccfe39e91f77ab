import { abridgeQuerySchema, atQuerySchema, switchSchema } from '../common';
import { lintAnswerSchema, lintRequestSchema } from '../lint';
import { failureMatrixSchema, simulationAnswerSchema, simulationRequestSchema } from '../simulation';
import type { Questions } from './question';

export const SIMULATION_QUESTIONS = {
  'POST simulations': {
    summary: 'What would happen after some steps. Nothing is changed or stored.',
    tag: 'Simulations',
    role: 'viewer',
    scope: 'namespaces',
    query: atQuerySchema.extend(abridgeQuerySchema.shape),
    body: simulationRequestSchema,
    answer: simulationAnswerSchema,
  },
  'POST lint': {
    summary: 'The findings that manifests would bring. Nothing is changed or stored.',
    tag: 'Simulations',
    role: 'viewer',
    scope: 'namespaces',
    query: atQuerySchema,
    body: lintRequestSchema,
    answer: lintAnswerSchema,
  },
  'failure-matrix': {
    summary: 'What the loss of each single zone and node would do',
    tag: 'Simulations',
    role: 'viewer',
    scope: 'namespaces',
    query: atQuerySchema.extend({
      ...abridgeQuerySchema.shape,
      autoscalers: switchSchema.optional().describe('With false, no autoscaler adds a node'),
    }),
    answer: failureMatrixSchema,
  },
} as const satisfies Questions;
