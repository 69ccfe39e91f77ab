import { controller, ownedBy, pod } from '@bayplan/cluster/testing';

/** A StatefulSet and a pod on each of `nodes`; null there makes a pending pod. With `claims`, pod N mounts data-NAME-N. */
export function stateful(name, nodes, { podSpec, claims = false, ...spec } = {}) {
  const volumeClaimTemplates = claims ? [{ metadata: { name: 'data' } }] : undefined;
  const set = controller('StatefulSet', name, { replicas: nodes.length, podSpec, volumeClaimTemplates, ...spec });
  const pods = nodes.map((nodeName, i) =>
    pod(`${name}-${i}`, {
      labels: { app: name },
      metadata: ownedBy(set),
      volumes: claims ? [{ name: 'data', persistentVolumeClaim: { claimName: `data-${name}-${i}` } }] : undefined,
      ...podSpec,
      nodeName,
    }),
  );
  return [set, ...pods];
}
