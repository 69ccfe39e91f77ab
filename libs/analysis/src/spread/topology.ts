import { HOSTNAME_LABEL, labelOf, ZONE_LABEL, zoneOf, type NodeRecord } from '@bayplan/cluster';

/** A way of dividing nodes into failure domains. */
export interface Topology {
  /** The label that a placement rule would name. */
  readonly key: string;
  domainOf(node: NodeRecord): string | undefined;
}

export const BY_NODE: Topology = { key: HOSTNAME_LABEL, domainOf: (node) => node.name };

export const BY_ZONE: Topology = { key: ZONE_LABEL, domainOf: zoneOf };

export function byLabel(key: string): Topology {
  if (key === BY_NODE.key) return BY_NODE;
  return key === BY_ZONE.key ? BY_ZONE : { key, domainOf: (node) => labelOf(node.labels, key) };
}
