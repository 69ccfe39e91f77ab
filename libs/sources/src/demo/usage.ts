import {
  objectKey,
  podRequests,
  toResources,
  type ClusterView,
  type ContainerUsage,
  type Resources,
  type UsageSample,
} from '@bayplan/cluster';
import { MINUTE_MS } from '@bayplan/common';
import { APPS } from './apps';
import type { Random } from './random';

/** What the kubelet and the operating system use of each node. */
const SYSTEM: Resources = { cpuMillis: 90, memoryBytes: 600 * 2 ** 20 };
const START_MS = 8 * MINUTE_MS;
const USES = new Map(Object.values(APPS).map((app) => [app.name, app.uses]));

export function sampleUsage(view: ClusterView, time: number, traffic: number, random: Random): UsageSample {
  const jitter = (spread: number) => 1 + spread * (2 * random.next() - 1);
  const nodes = new Map<string, Resources>();
  const pods = new Map<string, ContainerUsage[]>();
  for (const node of view.nodes()) {
    let { cpuMillis, memoryBytes } = SYSTEM;
    for (const pod of view.load(node.name).pods) {
      const name = pod.labels['app'] ?? '';
      const uses = USES.get(name);
      if (!uses) continue;
      const requested = toResources(podRequests(pod.spec));
      const isStarting = time - (pod.startedAt ?? 0) < START_MS;
      const cpu = (isStarting && uses.cpuToStart) || uses.cpu * (0.6 + 0.7 * traffic);
      const used = {
        name,
        cpuMillis: Math.round(requested.cpuMillis * cpu * jitter(0.2)),
        memoryBytes: Math.round(requested.memoryBytes * uses.memory * jitter(0.02)),
      };
      pods.set(objectKey(pod), [used]);
      cpuMillis += used.cpuMillis;
      memoryBytes += used.memoryBytes;
    }
    nodes.set(node.name, { cpuMillis, memoryBytes });
  }
  return { time, nodes, pods };
}
