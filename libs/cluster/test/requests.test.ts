import { expect, it } from 'vitest';
import { paddedRequests, podLimits, podRequests } from '../src';
import { container, pod, recordOf } from './builders';

const specOf = (options) => recordOf(pod('p', options)).spec;
const app = (requests, rest) => ({ containers: [container(requests, rest)] });
const sidecar = container({ cpu: '100m' }, { name: 'sidecar', restartPolicy: 'Always' });
const init = container({ cpu: '500m' }, { name: 'init' });
const resized = (cpu, conditions) => ({
  status: {
    conditions,
    containerStatuses: [{ name: 'main', resources: { requests: { cpu } }, allocatedResources: { cpu } }],
  },
});
const infeasible = [{ type: 'PodResizePending', status: 'True', reason: 'Infeasible' }];

it.each([
  [
    'a sidecar that runs during an init container',
    { ...app({ cpu: '200m' }), initContainers: [sidecar, init] },
    { cpu: 600 },
  ],
  ['a sidecar that starts after it', { ...app({ cpu: '200m' }), initContainers: [init, sidecar] }, { cpu: 500 }],
  ['overhead', { ...app({ cpu: '200m' }), overhead: { cpu: '250m' } }, { cpu: 450 }],
  [
    'a pod-level request',
    { ...app({ cpu: '1', memory: '1k' }), resources: { requests: { cpu: '2' } } },
    { cpu: 2000, memory: 1000 },
  ],
  ['a limit without a request', app(undefined, { limits: { 'example.com/gpu': '2' } }), { 'example.com/gpu': 2 }],
  ['a resize downward that is unfinished', { ...app({ cpu: '500m' }), ...resized('2') }, { cpu: 2000 }],
  ['a resize upward that is deferred', { ...app({ cpu: '3' }), ...resized('1') }, { cpu: 3000 }],
  ['a resize that is infeasible', { ...app({ cpu: '100' }), ...resized('1', infeasible) }, { cpu: 1000 }],
  [
    'fractions of a byte',
    { containers: [container({ memory: '1.1Gi' }), container({ memory: '1.1Gi' })] },
    { memory: 2_362_232_013 },
  ],
])('counts %s', (_, options, requests) => {
  expect(podRequests(specOf(options))).toEqual(requests);
});

it('pads missing requests, but not explicit zeros', () => {
  expect(paddedRequests(specOf(app({ cpu: '0' })))).toEqual({ cpu: 0, memory: 200 * 2 ** 20 });
});

it('pads a pod with pod-level requests only for what it requests nowhere', () => {
  const spec = specOf({
    containers: [container({ memory: '1k' }), container({})],
    resources: { requests: { cpu: '2' } },
  });
  expect(paddedRequests(spec)).toEqual({ cpu: 2000, memory: 1000 });
});

it('adds overhead only to limits that are set', () => {
  const spec = specOf({ ...app({}, { limits: { memory: '1k' } }), overhead: { cpu: '1', memory: '1k' } });
  expect(podLimits(spec)).toEqual({ memory: 2000 });
});
