import { container, deployed } from '@bayplan/cluster/testing';

export const MI = 2 ** 20;
export const START = Date.UTC(2026, 0, 5);
export const WEB = { namespace: 'shop', kind: 'Deployment', name: 'web' };

export const sized = (requests, limits?) => ({ containers: [container(requests, { limits })] });
export const web = (podSpec, nodes = ['a', 'a']) => deployed('web', nodes, { podSpec });

/** Takes each pod's millicores and mebibytes. */
export const sample = (pods) => ({
  time: START,
  nodes: new Map(),
  pods: new Map(
    Object.entries(pods).map(([name, [cpuMillis, mebibytes]]) => [
      `shop/${name}`,
      [{ name: 'main', cpuMillis, memoryBytes: mebibytes * MI }],
    ]),
  ),
});
