// Seeded pods for the clusters of random-cluster.ts.
import { container, HOST, ownedBy, pod, ZONE } from '@bayplan/cluster/testing';
import type { Dice } from './dice';
import { APPS, CLAIMS, GPU, IMAGES, NAMESPACES, RACK, ZONES } from './random-cluster';

function resources(dice: Dice) {
  const image = () => dice.pick([...Object.keys(IMAGES), 'images.example:5000/runtime', 'images.example/fresh:9']);
  const requests = () => ({
    cpu: dice.maybe(0.8, () => dice.pick(['0', '25m', '100m', '100m', '0.3', '900m', '2'])),
    memory: dice.maybe(0.8, () => dice.pick(['0', '50M', '192Mi', '192Mi', '1.1Gi', '4Gi'])),
    'ephemeral-storage': dice.maybe(0.06, () => '15Gi'),
  });
  const ports = () =>
    dice.maybe(0.08, () => [
      {
        containerPort: 90,
        hostPort: 9090,
        protocol: dice.pick(['TCP', 'TCP', 'UDP']),
        hostIP: dice.pick([undefined, '127.0.0.1', '127.0.0.9']),
      },
    ]);
  if (dice.next() < 0.06) {
    const podLevel = { cpu: dice.pick(['400m', '1500m']), memory: dice.maybe(0.7, () => '2Gi') };
    return { resources: { requests: podLevel }, containers: [container(undefined, { image: image() })] };
  }
  return {
    containers: dice.times(1, 2, (i) =>
      container(requests(), {
        name: `app-${i}`,
        image: image(),
        limits: dice.maybe(0.08, () => ({ [GPU]: '1' })),
        ports: i === 0 ? ports() : undefined,
      }),
    ),
    initContainers: dice.maybe(0.3, () =>
      dice.times(1, 3, (i) =>
        container(requests(), {
          name: `init-${i}`,
          image: image(),
          restartPolicy: dice.pick([undefined, 'Always']),
          ports: ports(),
        }),
      ),
    ),
    runtimeClassName: dice.maybe(0.1, () => 'isolated'),
  };
}

function selector(dice: Dice, app: string) {
  if (dice.next() < 0.55) return { matchLabels: { app } };
  const expression = dice.pick([
    { key: 'app', operator: dice.pick(['In', 'NotIn']), values: [app, dice.pick(APPS)] },
    { key: 'pilot', operator: dice.pick(['Exists', 'DoesNotExist']) },
  ]);
  return dice.pick([{ matchExpressions: [expression] }, { matchExpressions: [expression] }, {}, undefined]);
}

function podRules(dice: Dice, app: string, hardChance: number, softChance: number) {
  const term = () => {
    const labelSelector = selector(dice, app);
    return {
      labelSelector,
      topologyKey: dice.pick([HOST, HOST, ZONE, RACK]),
      namespaces: dice.maybe(0.15, () => [dice.pick(NAMESPACES)]),
      namespaceSelector: dice.maybe(0.15, () => dice.pick([{}, { matchLabels: { audience: 'internal' } }])),
      [dice.pick(['matchLabelKeys', 'mismatchLabelKeys'])]: labelSelector && dice.maybe(0.15, () => ['track']),
    };
  };
  return {
    requiredDuringSchedulingIgnoredDuringExecution: dice.maybe(hardChance, () => dice.times(1, 2, term)),
    preferredDuringSchedulingIgnoredDuringExecution: dice.maybe(softChance, () =>
      dice.times(1, 2, () => ({ weight: dice.int(1, 100), podAffinityTerm: term() })),
    ),
  };
}

function nodeRules(dice: Dice, hardChance: number) {
  const byName = () => ({
    key: 'metadata.name',
    operator: dice.pick(['In', 'In', 'NotIn']),
    values: [`n${dice.int(0, 3)}`],
  });
  const byLabel = () =>
    dice.pick([
      { key: ZONE, operator: dice.pick(['In', 'NotIn']), values: [dice.pick(ZONES), dice.pick(ZONES)] },
      { key: RACK, operator: dice.pick(['Gt', 'Lt']), values: [String(dice.int(1, 4))] },
      { key: RACK, operator: dice.pick(['Exists', 'DoesNotExist']) },
    ]);
  const term = () =>
    dice.next() < 0.3 ? { matchFields: dice.times(1, 2, byName) } : { matchExpressions: dice.times(1, 2, byLabel) };
  return {
    requiredDuringSchedulingIgnoredDuringExecution: dice.maybe(hardChance, () => ({
      nodeSelectorTerms: dice.times(1, 2, term),
    })),
    preferredDuringSchedulingIgnoredDuringExecution: dice.maybe(0.25, () =>
      dice.times(1, 3, () => ({ weight: dice.int(1, 100), preference: term() })),
    ),
  };
}

function spreadConstraint(dice: Dice, app: string, topologyKey: string) {
  const isHard = dice.next() < 0.5;
  const labelSelector = selector(dice, app);
  const policy = () => dice.pick([undefined, undefined, 'Honor', 'Ignore']);
  return {
    topologyKey,
    labelSelector,
    maxSkew: dice.pick([1, 1, 2, 4]),
    whenUnsatisfiable: isHard ? 'DoNotSchedule' : 'ScheduleAnyway',
    minDomains: dice.maybe(isHard ? 0.2 : 0, () => dice.int(2, 4)),
    nodeAffinityPolicy: policy(),
    nodeTaintsPolicy: policy(),
    matchLabelKeys: labelSelector && dice.maybe(0.2, () => ['track']),
  };
}

const TOLERATIONS = [
  { operator: 'Exists' },
  { operator: 'Exists', effect: 'PreferNoSchedule' },
  { key: 'overflow', operator: 'Exists' },
  { key: 'reserved', value: 'api' },
  { key: 'reserved', operator: 'Exists', effect: 'NoExecute' },
  { key: 'node.kubernetes.io/unschedulable', operator: 'Exists' },
];

/** `objects` are searched for its owner. `strictness` scales the chance of each hard rule, and `spec` overrides. */
export function randomPod(dice: Dice, name: string, objects, { strictness = 1, ...spec } = {}) {
  const namespace = dice.pick([NAMESPACES[0], ...NAMESPACES]);
  const app = dice.pick(APPS);
  const owner = objects.find(
    ({ spec, metadata }) => spec?.template && metadata.namespace === namespace && metadata.name === app,
  );
  const claim = () => dice.pick(dice.next() < 0.7 ? CLAIMS.slice(0, 3) : CLAIMS);
  return pod(name, {
    namespace,
    labels: { app, track: dice.pick(['stable', 'next']), ...dice.maybe(0.2, () => ({ pilot: 'yes' })) },
    metadata: dice.maybe(0.8, () => ownedBy(owner)),
    ...resources(dice),
    volumes: dice.maybe(0.15, () => [{ name: 'data', persistentVolumeClaim: { claimName: claim() } }]),
    nodeSelector: dice.maybe(0.08 * strictness, () => ({ [RACK]: String(dice.int(1, 4)) })),
    tolerations: dice.maybe(0.35, () => dice.times(1, 2, () => dice.pick(TOLERATIONS))),
    affinity: {
      nodeAffinity: nodeRules(dice, 0.15 * strictness),
      podAffinity: podRules(dice, dice.pick(APPS), 0.08 * strictness, 0.15),
      podAntiAffinity: podRules(dice, app, 0.12 * strictness, 0.3),
    },
    topologySpreadConstraints: dice.maybe(0.35, () =>
      dice.pick([[HOST], [ZONE], [RACK], [ZONE, HOST]]).map((key) => spreadConstraint(dice, app, key)),
    ),
    ...spec,
  });
}
