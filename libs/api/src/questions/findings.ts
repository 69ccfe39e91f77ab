import { atQuerySchema } from '../common';
import { findingAbsentSchema, findingSchema } from '../findings';
import { findingsPageSchema, findingsQuerySchema } from '../findings-query';
import { planQuerySchema, planSchema } from '../plan';
import type { Questions } from './question';

export const FINDINGS_QUESTIONS = {
  findings: {
    summary: 'Findings, worst first',
    tag: 'Findings',
    role: 'viewer',
    scope: 'namespaces',
    query: findingsQuerySchema,
    answer: findingsPageSchema,
  },
  'findings/{id}': {
    summary: 'One finding, with its fixes checked afresh',
    tag: 'Findings',
    role: 'viewer',
    scope: 'finding',
    query: atQuerySchema,
    answer: findingSchema,
    notFound: {
      description: 'It does not hold, and `outcome` says what became of its subject',
      // An unknown cluster is a 404 too, without an outcome.
      schema: findingAbsentSchema.partial({ outcome: true }),
    },
  },
  plan: {
    summary: 'The fewest steps that clear the most risk, checked together and in order',
    tag: 'Findings',
    role: 'viewer',
    scope: 'namespaces',
    query: planQuerySchema,
    answer: planSchema,
  },
} as const satisfies Questions;
