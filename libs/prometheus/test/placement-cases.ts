import { expect } from 'vitest';
import { container, needs as asks, softAntiAffinity, term } from '@bayplan/cluster/testing';
import { START, Story } from './story';

const CORDONED = { unschedulable: true };
const soft = { affinity: softAntiAffinity(term('app')) };
const [DAY, TIME] = new Date(START + 130_000).toISOString().split('T');
export const ONLY_A = `Only a was schedulable at ${TIME.slice(0, 5)} UTC on ${DAY}.`;

/** Both replicas go to a at 130 s, which is between the scrapes at 120 s and 150 s. */
const crowd = (story, podSpec?) => story.at(130.2).app(2, podSpec).replica('app-1', 'a').replica('app-2', 'a');
const cordoned = (story) => crowd(story.node('a').nodes('b c', CORDONED)).at(300).nodes('b c');
const full = (story) => crowd(story.nodes('a b').filler('big', 'b')).at(300).remove('big');
const halfFull = (story) => crowd(story.nodes('a b').filler('big', 'b', asks('2'))).at(300);
const without = (metric) => (story) => story.series().filter(({ name }) => name !== metric);
const EXPORTED = { job: 'other', node: 'b', namespace: 'monitoring', pod: 'exporter', container: 'exporter' };
const gpu = { containers: [container({ cpu: '100m', 'nvidia.com/gpu': '1' })] };
const withGpus = (count) => ({ extra: { 'nvidia.com/gpu': count } });

/** `gives` has each cause's code, with "~" where it is reconstructed, and "?" where it is not certain. */
export const CASES = {
  'nodes that were cordoned': {
    play: cordoned,
    gives: '~other-nodes-unavailable',
    says: `Both replicas are on a. When the second was placed, b and c were cordoned. ${ONLY_A} This is reconstructed from Prometheus.`,
  },
  "a store that also holds another cluster's nodes": {
    play: cordoned,
    scrape: (story) => {
      const of = (cluster) => (series) => ({ ...series, labels: { ...series.labels, cluster } });
      const uncordoned = new Story(story.name).nodes('b c').at(300).series();
      return [...story.series().map(of('prod')), ...uncordoned.map(of('staging'))];
    },
    gives: '~other-nodes-unavailable',
    says: ONLY_A,
  },
  'a taint, a node that was not Ready, and one that came later': {
    play: (s) =>
      crowd(
        s
          .node('a')
          .node('b', { taints: [{ key: 'warming', value: 'up', effect: 'NoSchedule' }] })
          .node('c', { ready: false }),
      )
        .at(300)
        .nodes('b c d'),
    gives: 'nodes-joined-later ~other-nodes-unavailable',
    says: /d did not exist, c was not Ready, and b had the taint warming=up:NoSchedule.*Only a was/,
  },
  'a node that was full of a pod that has gone': {
    play: full,
    gives: '~other-nodes-full',
    says: /b was full \(3.95 of 4 cores requested\)\. Only a/,
  },
  'a node whose memory was taken': {
    play: (s) =>
      crowd(s.nodes('a b').filler('big', 'b', asks('1', '16Gi')))
        .at(300)
        .remove('big'),
    gives: '~other-nodes-full',
    says: /16Gi of 16Gi memory/,
  },
  'a node without a pod slot': {
    play: (s) =>
      crowd(s.node('a').node('b', { pods: '2' }).filler('x', 'b', asks('1m')).filler('y', 'b', asks('1m')))
        .at(300)
        .remove('x'),
    gives: '~other-nodes-full',
    says: /2 of 2 pod slots taken/,
  },
  'a GPU that was taken, and one whose plugin had not started': {
    play: (s) =>
      crowd(s.node('a', withGpus('2')).node('b', withGpus('1')).node('c').filler('x', 'b', gpu), { ...soft, ...gpu })
        .at(300)
        .remove('x')
        .node('c', withGpus('1')),
    gives: '~other-nodes-full',
    says: /b was full .*c had no /,
  },
  'a finished pod, which holds no room': {
    play: (s) => crowd(s.nodes('a b').filler('job', 'b').at(50).finish('job')),
    gives: 'unknown?',
    says: 'Neither the objects nor the series in Prometheus show why.',
  },
  'a pod that went a minute before, which an instant query would still show': {
    play: (s) => crowd(s.nodes('a b').filler('big', 'b').at(70).remove('big')),
    gives: 'unknown?',
  },
  'a pod that came between the scrape and the binding': {
    play: (s) => crowd(s.nodes('a b').at(125).filler('big', 'b')).at(300).remove('big'),
    gives: '~other-nodes-full',
  },
  'a pod that came between the binding and the scrape': {
    play: (s) => crowd(s.nodes('a b')).at(135).filler('big', 'b').at(300).remove('big'),
    gives: 'unknown?',
  },
  'a pod that went between the two scrapes': {
    play: (s) => crowd(s.nodes('a b').filler('big', 'b')).at(140).remove('big'),
    gives: '~other-nodes-full?',
    says: /Around the time that the second was placed, b was full .* which lacks some of what the scheduler saw\.$/,
  },
  'a pod that no scrape saw': {
    play: (s) => crowd(s.nodes('a b').at(125).filler('big', 'b')).at(140).remove('big'),
    gives: 'unknown?',
  },
  'two pods of one name, which never shared the node': {
    play: (s) => crowd(s.nodes('a b').filler('db-0', 'b').at(125).remove('db-0').filler('db-0', 'b', asks('1'))),
    gives: expect.stringMatching(/^\S+\?$/),
  },
  'a cordon that ended between the two scrapes': {
    play: (s) => crowd(s.node('a').node('b', CORDONED)).at(140).node('b'),
    gives: '~other-nodes-unavailable?',
  },
  'a node whose condition says that it became Ready just after the binding': {
    play: (s) =>
      crowd(s.node('a').node('b', { ready: false }))
        .at(140)
        .node('b'),
    gives: '~other-nodes-unavailable',
  },
  'a node that joined just before the binding, and was Ready by the first scrape': {
    play: (s) =>
      crowd(s.node('a').at(125).node('b', { ready: false }))
        .at(140)
        .node('b'),
    gives: '~other-nodes-unavailable?',
    says: /b was not Ready/,
  },
  'a node that was Ready then, and failed for a while later': {
    play: (s) => crowd(s.nodes('a b')).at(300).node('b', { ready: false }).at(400).node('b'),
    gives: 'unknown?',
  },
  'a replica that a drain had just evicted': {
    play: (s) =>
      s
        .nodes('a b')
        .app(2)
        .replica('app-1', 'a')
        .replica('app-2', 'b')
        .at(50)
        .node('b', CORDONED)
        .at(130)
        .remove('app-2')
        .replica('app-3', 'a')
        .at(300)
        .node('b'),
    gives: '~other-nodes-unavailable',
  },
  'a cordoned node that had its replica then': {
    play: (s) =>
      s
        .nodes('a b')
        .app(3)
        .replica('app-1', 'a')
        .replica('app-2', 'b')
        .node('b', CORDONED)
        .at(130)
        .replica('app-3', 'a')
        .at(300)
        .app(2)
        .remove('app-2')
        .node('b'),
    gives: 'unknown?',
  },
  'a node that has gone, and was open': {
    play: (s) => cordoned(s.node('gone')).remove('gone', 'Node'),
    gives: '~other-nodes-unavailable',
    says: /were cordoned\. This is/,
  },
  'a node that has gone, and was cordoned': {
    play: (s) => cordoned(s.node('gone', CORDONED)).remove('gone', 'Node'),
    gives: '~other-nodes-unavailable',
    says: /Only a was/,
  },
  'a node that the pod does not select today': {
    play: (s) =>
      crowd(
        s
          .node('x')
          .node('a', { zone: 'z' })
          .node('b', { zone: 'z', ...CORDONED }),
        {
          ...soft,
          nodeSelector: { 'topology.kubernetes.io/zone': 'z' },
        },
      )
        .at(300)
        .node('b', { zone: 'z' }),
    gives: '~other-nodes-unavailable',
    says: /Of the nodes that it selects, only a was/,
  },
  "a node with a cordoned node's name": {
    play: (s) => cordoned(s).remove('b', 'Node').node('b'),
    gives: 'nodes-joined-later ~other-nodes-unavailable',
    says: /b did not exist, and c was cordoned/,
  },
  'a pod that has grown since': {
    play: (s) =>
      halfFull(s)
        .remove('big')
        .change('app-2', ({ spec }) => void (spec.containers = asks('3').containers)),
    gives: 'unknown?',
  },
  'a soft taint': {
    play: (s) => crowd(s.node('a').node('b', { taints: [{ key: 'old', effect: 'PreferNoSchedule' }] })),
    gives: '~outscored?',
    says: /mostly for its taint old:PreferNoSchedule/,
  },
  "a rollout's old pods": {
    play: (s) =>
      s
        .nodes('a b')
        .app(2, soft, 'old')
        .replica('old-1', 'b')
        .replica('old-2', 'b')
        .at(130)
        .app(2)
        .replica('app-1')
        .replica('app-2')
        .at(135)
        .remove('old-1')
        .remove('old-2'),
    gives: '~old-revision-counted? ~outscored?',
  },
  'two exporters, whose requests are not added up': {
    play: halfFull,
    scrape: (s) => [...s.series(), ...s.series({ phase: 7, target: { instance: 'second' } })],
    gives: 'unknown?',
  },
  'an exporter that lags behind another': {
    play: (s) =>
      crowd(
        s
          .node('a')
          .node('b', { taints: [{ key: 'x', effect: 'NoSchedule' }] })
          .at(110)
          .node('b'),
      ),
    scrape: (s) => [...s.series(), ...s.series({ late: 120, target: { instance: 'stale' } })],
    gives: expect.stringMatching(/^\S+\?$/),
  },
  'shards that are scraped at different times': {
    play: full,
    scrape: (s) => [
      ...s.series({ sees: ({ kind }) => kind === 'Node' }),
      ...s.series({ phase: 17, target: { instance: 'pods' }, sees: ({ kind }) => kind !== 'Node' }),
    ],
    gives: '~other-nodes-full',
  },
  'a shard that was down': {
    play: cordoned,
    scrape: (s) => s.series({ sees: ({ metadata }) => metadata.name !== 'c' }),
    gives: '~other-nodes-unavailable',
    says: /b was cordoned\. This is reconstructed from Prometheus\. Prometheus has no series of c from that time\.$/,
  },
  "the scraper's own labels in the place of the exporter's": {
    play: full,
    scrape: (s) => s.series({ target: EXPORTED }),
    gives: '~other-nodes-full',
  },
  'two jobs that label the series differently': {
    play: full,
    scrape: (s) => [...s.series(), ...s.series({ target: EXPORTED })],
    gives: '~other-nodes-full',
    says: /3.95 of 4/,
  },
  'a missed scrape before the binding': {
    play: cordoned,
    scrape: (s) => s.series({ sees: (_, second) => second !== 120 }),
    gives: '~other-nodes-unavailable?',
  },
  'a gap around the binding': {
    play: cordoned,
    scrape: (s) => s.series({ sees: (_, second) => second < 100 || second > 200 }),
    gives: 'unknown?',
    says: /could not be reconstructed: Prometheus has no scrape of the pod from the time of its binding\.$/,
  },
  'a time before the retention': {
    play: cordoned,
    scrape: () => [],
    gives: 'unknown?',
    says: /could not be reconstructed: Prometheus has no kube_pod_info of the pod from that time\.$/,
  },
  'scrapes that are minutes apart': {
    play: cordoned,
    scrape: (s) => s.series({ every: 120 }),
    gives: '~other-nodes-unavailable?',
  },
  'a clock that is slow': {
    play: cordoned,
    scrape: (s) => s.series({ late: -25 }),
    gives: '~other-nodes-unavailable?',
  },
  'no phases, without which finished pods would count': {
    play: full,
    scrape: without('kube_pod_status_phase'),
    gives: 'unknown?',
    says: /Prometheus has no kube_pod_status_phase from that time\.$/,
  },
  'no allocatable amounts, which is not none': {
    play: full,
    scrape: without('kube_node_status_allocatable'),
    gives: 'unknown?',
    says: /has no kube_node_status_allocatable/,
  },
  'no nodes, which does not mean that none existed': {
    play: cordoned,
    scrape: without('kube_node_created'),
    gives: 'unknown?',
    says: /could not be reconstructed: Prometheus has no kube_node_created/,
  },
  'no times of bindings': { play: full, scrape: without('kube_pod_status_scheduled_time'), gives: '~other-nodes-full' },
};
