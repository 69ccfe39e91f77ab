import { clusterListSchema, clusterSchema } from '../clusters';
import { fleetSchema } from '../history';
import { configStatusSchema } from '../reload';
import type { Questions } from './question';

export const FLEET_QUESTIONS = {
  '/clusters': {
    summary: 'The clusters that this process follows',
    tag: 'Clusters',
    role: 'viewer',
    scope: 'clusters',
    answer: clusterListSchema,
  },
  '/clusters/{cluster}': {
    summary: 'One cluster',
    tag: 'Clusters',
    role: 'viewer',
    scope: 'clusters',
    answer: clusterSchema,
  },
  '/fleet': {
    summary: 'Every cluster in the database, and the process that collects it',
    tag: 'Fleet',
    role: 'viewer',
    scope: 'clusters',
    answer: fleetSchema,
  },
  '/config-status': {
    summary: 'Whether this process has the latest configuration in force',
    tag: 'Fleet',
    role: 'viewer',
    scope: 'caller',
    answer: configStatusSchema,
  },
} as const satisfies Questions;
