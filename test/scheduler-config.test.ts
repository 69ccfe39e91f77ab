import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOST, ZONE } from '@bayplan/cluster/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { asRecorded, comparable } from '../libs/scheduler/test/recorded';
import { bayplanJson, commonObjects, ControlPlane, Dice, recordDecisions, scratch } from './support';
import { needs } from './support/needs';
import { GPU, RACK } from './support/random-cluster';

const PODS_PER_PROFILE = 8;
const SEEDS = (process.env.BAYPLAN_TEST_SEEDS ?? '1').split(',').map(Number);

const args = (byPlugin) => Object.entries(byPlugin).map(([name, given]) => ({ name, args: given }));
const weights = (byName) => Object.entries(byName).map(([name, weight]) => ({ name, weight }));
const inRacks = (...values) => ({ matchExpressions: [{ key: RACK, operator: 'In', values }] });

const profiles = [
  {
    schedulerName: 'reweighted',
    plugins: {
      multiPoint: {
        enabled: [{ name: 'ImageLocality', weight: 7 }, { name: 'TaintToleration' }],
        disabled: [{ name: 'NodePorts' }],
      },
      filter: { enabled: [{ name: 'NodeResourcesFit' }], disabled: [{ name: 'NodeUnschedulable' }] },
      score: { enabled: weights({ InterPodAffinity: 5 }), disabled: [{ name: 'NodeResourcesBalancedAllocation' }] },
    },
    pluginConfig: args({ InterPodAffinity: { hardPodAffinityWeight: 60 } }),
  },
  {
    schedulerName: 'packing',
    plugins: {
      score: {
        disabled: [{ name: '*' }],
        enabled: weights({ NodeResourcesFit: 4, NodeResourcesBalancedAllocation: 2 }),
      },
    },
    pluginConfig: args({
      NodeResourcesFit: {
        scoringStrategy: {
          type: 'MostAllocated',
          resources: weights({ cpu: 3, memory: 1, [GPU]: 5, 'ephemeral-storage': 1 }),
        },
      },
      NodeResourcesBalancedAllocation: { resources: weights({ cpu: 1, memory: 1, 'ephemeral-storage': 1, [GPU]: 1 }) },
    }),
  },
  {
    schedulerName: 'shaped',
    pluginConfig: args({
      NodeResourcesFit: {
        ignoredResourceGroups: ['example.com'],
        scoringStrategy: {
          type: 'RequestedToCapacityRatio',
          resources: weights({ cpu: 2, memory: 5 }),
          requestedToCapacityRatio: {
            shape: [
              { utilization: 5, score: 0 },
              { utilization: 33, score: 10 },
              { utilization: 90, score: 3 },
            ],
          },
        },
      },
      InterPodAffinity: { ignorePreferredTermsOfExistingPods: true },
    }),
  },
  {
    schedulerName: 'spreading',
    pluginConfig: args({
      PodTopologySpread: {
        defaultingType: 'List',
        defaultConstraints: [
          { topologyKey: HOST, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' },
          { topologyKey: RACK, maxSkew: 2, whenUnsatisfiable: 'ScheduleAnyway' },
          { topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway', nodeTaintsPolicy: 'Honor' },
        ],
      },
    }),
  },
  {
    schedulerName: 'fenced',
    pluginConfig: args({
      NodeAffinity: {
        addedAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [inRacks('1', '2', '3')] },
          preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 40, preference: inRacks('2') }],
        },
      },
      PodTopologySpread: { defaultingType: 'List' },
    }),
  },
];

needs('kube-apiserver')('--scheduler-config', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start();
    for (const object of commonObjects()) await plane.create(object);
  });
  afterAll(() => plane?.stop());

  it.each(SEEDS)('agrees with a real scheduler that reads the same file, on cluster %d', async (seed) => {
    const pods = PODS_PER_PROFILE * profiles.length;
    const { cluster, decisions } = await recordDecisions(plane, new Dice(seed), { pods, config: { profiles } });
    const file = join(scratch(), 'cluster.json');
    writeFileSync(file, JSON.stringify(cluster));
    const explain = async (...flags) => {
      const { items } = await bayplanJson(['explain', '--pending', '-f', file, ...flags]);
      return decisions.map(({ pod }) => items.find((item) => item.pod === pod));
    };

    const configured = await explain('--scheduler-config', join(plane.dir, 'scheduler.json'));
    for (const [i, decision] of decisions.entries()) {
      expect(asRecorded(configured[i]), `${decision.pod} by ${configured[i].model.profile}`).toEqual(
        comparable(decision),
      );
    }

    // Each profile made a difference, so the agreement is not that of the defaults.
    const unconfigured = await explain();
    const differing = configured.filter(
      (item, i) => JSON.stringify(item.nodes) !== JSON.stringify(unconfigured[i].nodes),
    );
    expect(new Set(differing.map(({ model }) => model.profile)).size).toBe(profiles.length);
  });
});
