import { atQuerySchema } from '../common';
import {
  mapPackingSchema,
  mapPodsQuerySchema,
  mapPodsSchema,
  mapQuerySchema,
  nodeMapSchema,
  replicasByZoneSchema,
  overviewQuerySchema,
  overviewSchema,
} from '../map';
import { searchQuerySchema, searchResultsSchema } from '../search';
import type { Questions } from './question';

export const MAP_QUESTIONS = {
  overview: {
    summary: 'A verdict, with the worst findings and the pending pods',
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespaces',
    query: overviewQuerySchema,
    answer: overviewSchema,
  },
  map: {
    summary: "Every node's figures, in columns",
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespaces',
    query: mapQuerySchema,
    answer: nodeMapSchema,
  },
  'map/pods': {
    summary: 'The pods on some nodes of the map',
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespaces',
    query: mapPodsQuerySchema,
    answer: mapPodsSchema,
  },
  'map/packing': {
    summary: 'The pods on some nodes with their usage, and the room that is left',
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespaces',
    query: mapPodsQuerySchema,
    answer: mapPackingSchema,
  },
  'workloads/{namespace}/{kind}/{name}/zones': {
    summary: "A workload's replicas in each zone, by node",
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespace',
    query: atQuerySchema,
    answer: replicasByZoneSchema,
  },
  search: {
    summary: 'Workloads, nodes and pods, by name',
    tag: 'Dashboard',
    role: 'viewer',
    scope: 'namespaces',
    query: searchQuerySchema,
    answer: searchResultsSchema,
  },
} as const satisfies Questions;
