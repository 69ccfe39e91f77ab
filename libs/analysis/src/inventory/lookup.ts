import { objectKey, type ClusterView, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { unknownName } from '@bayplan/format';
import { NotFoundError } from '@bayplan/common';

/** Throws a NotFoundError with the nearest names. */
export function requireNode(view: ClusterView, name: string): NodeRecord {
  const node = view.node(name);
  if (node) return node;
  throw new NotFoundError(
    unknownName(
      'node',
      name,
      view.nodes().map((known) => known.name),
    ),
  );
}

/** Pods come and go, and programs poll for them, so this error does not search for near names. */
export function requirePod(view: ClusterView, namespace: string, name: string): PodRecord {
  const pod = view.get('Pod', namespace, name);
  if (pod) return pod;
  throw new NotFoundError(`There is no pod ${JSON.stringify(objectKey({ namespace, name }))}.`);
}
