// Seeded clusters whose nodes, owners and volumes between them reach every rule of the scheduler.
import { controller, HOST, namespace, node, ZONE } from '@bayplan/cluster/testing';
import type { Dice } from './dice';

export const NAMESPACES = ['store', 'search', 'tools'];
export const APPS = ['api', 'queue', 'index'];
export const ZONES = ['east', 'west', 'north'];
export const RACK = 'example.com/rack';
export const GPU = 'example.com/gpu';
export const IMAGES = {
  'images.example/slim:1': 40e6,
  'images.example:5000/runtime:latest': 520e6,
  'images.example/model:3': 3100e6,
};
/** Each namespace has all but `absent`. */
export const CLAIMS = ['pinned', 'zoned', 'exclusive', 'unbound', 'orphaned', 'lost', 'absent'];

const LEGACY_ZONE = 'failure-domain.beta.kubernetes.io/zone';

/** What all the clusters on one control plane share. */
export const commonObjects = () => [
  ...NAMESPACES.map((name, i) => namespace(name, { audience: i === 0 ? 'public' : 'internal' })),
  {
    apiVersion: 'node.k8s.io/v1',
    kind: 'RuntimeClass',
    metadata: { name: 'isolated' },
    handler: 'vm',
    overhead: { podFixed: { cpu: '150m', memory: '96Mi' } },
  },
];

function randomNode(dice: Dice, index: number, zonedShare: number) {
  const taints = [
    dice.maybe(0.1, () => ({
      key: 'reserved',
      value: dice.pick(APPS),
      effect: dice.pick(['NoSchedule', 'NoExecute']),
    })),
    dice.maybe(0.25, () => ({ key: 'overflow', effect: 'PreferNoSchedule' })),
    dice.maybe(0.1, () => ({ key: 'retiring', value: 'soon', effect: 'PreferNoSchedule' })),
  ];
  return node(`n${index}`, {
    cpu: dice.pick(['1900m', '4', '7820m', '32']),
    memory: dice.pick(['3500Mi', '7654321Ki', '30Gi', '125G']),
    pods: dice.pick(['3', '58', '110', '110']),
    extra: { 'ephemeral-storage': dice.pick(['20Gi', '200Gi']), [GPU]: dice.maybe(0.35, () => String(dice.int(1, 8))) },
    zone: dice.maybe(zonedShare, () => dice.pick(ZONES)),
    labels: {
      [RACK]: dice.maybe(0.9, () => String(dice.int(1, 4))),
      [LEGACY_ZONE]: dice.maybe(0.1, () => dice.pick(ZONES)),
      // Nothing makes this label unique.
      ...dice.maybe(0.1, () => ({ [HOST]: 'n0' })),
    },
    images: Object.entries(IMAGES).flatMap(
      ([name, sizeBytes]) => dice.maybe(0.35, () => ({ names: [name], sizeBytes })) ?? [],
    ),
    unschedulable: dice.maybe(0.07, () => true),
    taints: taints.filter(Boolean),
  });
}

function storage(dice: Dice, home: string) {
  const modesOf = (name: string) => [name === 'exclusive' ? 'ReadWriteOncePod' : 'ReadWriteMany'];
  const claim = (name: string, phase?: string) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { namespace: home, name, annotations: phase && { 'pv.kubernetes.io/bind-completed': 'yes' } },
    spec: {
      accessModes: modesOf(name),
      storageClassName: '',
      volumeName: phase && `${home}-${name}`,
      resources: { requests: { storage: '1Gi' } },
    },
    status: phase && { phase },
  });
  const volume = (name: string, labels?: object, nodeAffinity?: object) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `${home}-${name}`, labels },
    spec: { accessModes: modesOf(name), capacity: { storage: '1Gi' }, hostPath: { path: '/srv' }, nodeAffinity },
  });
  const inZone = { matchExpressions: [{ key: ZONE, operator: 'In', values: [dice.pick(ZONES)] }] };
  return [
    volume('pinned', undefined, { required: { nodeSelectorTerms: [inZone] } }),
    volume('zoned', { [dice.pick([ZONE, LEGACY_ZONE])]: dice.pick(['east', 'west__north']) }),
    volume('exclusive'),
    ...['pinned', 'zoned', 'exclusive', 'orphaned'].map((name) => claim(name, 'Bound')),
    claim('lost', 'Lost'),
    claim('unbound'),
  ];
}

function owners(dice: Dice, home: string) {
  const service = (app: string) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { namespace: home, name: app },
    spec: { clusterIP: 'None', selector: dice.pick([{ app }, { track: 'stable' }]) },
  });
  const legacy = controller('ReplicationController', 'queue', { namespace: home, selector: { app: 'queue' } });
  return [
    controller('ReplicaSet', 'api', { namespace: home }),
    controller('StatefulSet', 'index', { namespace: home }),
    { ...legacy, apiVersion: 'v1' },
    ...APPS.flatMap((app) => dice.maybe(0.25, () => service(app)) ?? []),
  ];
}

/** All but the pods. Each app's controller has the app's name. */
export function randomCluster(dice: Dice) {
  const zonedShare = dice.pick([1, 1, 0.75, 0]);
  return [
    ...dice.times(3, 10, (index) => randomNode(dice, index, zonedShare)),
    ...NAMESPACES.flatMap((home) => [...owners(dice, home), ...storage(dice, home)]),
  ];
}
