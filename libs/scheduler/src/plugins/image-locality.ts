import { memoise, type NodeRecord } from '@bayplan/cluster';
import type { NodeTable } from '../node-table';
import { percent, type ScorePlugin } from '../plugin';

const MIN_BYTES = 23 * 2 ** 20;
const MAX_BYTES_PER_CONTAINER = 1000 * 2 ** 20;

const withTag = (image: string) => (image.lastIndexOf(':') > image.lastIndexOf('/') ? image : `${image}:latest`);

const imageOn = (node: NodeRecord, name: string) => node.images.find(({ names }) => names.includes(name));

/** An image is worth its size times the share of nodes that hold it, so that one node does not draw every pod. */
function holdingsOf({ nodes }: NodeTable, name: string) {
  const copies = nodes.map((node) => imageOn(node, name));
  const held = copies.filter((copy) => copy !== undefined);
  const worthBytes = Math.trunc((held[0]?.sizeBytes ?? 0) * (held.length / nodes.length));
  return { worthBytes, holds: Uint8Array.from(held.length > 0 ? copies : [], (copy) => Number(copy !== undefined)) };
}

const knownHoldings = memoise((_: NodeTable) => new Map<string, ReturnType<typeof holdingsOf>>());

export const ImageLocality: ScorePlugin = {
  prepareScore({ spec, table }) {
    const known = knownHoldings(table);
    const images = [...(spec.initContainers ?? []), ...spec.containers].map(({ image }) => {
      const holdings = known.get(image) ?? holdingsOf(table, withTag(image));
      known.set(image, holdings);
      return holdings;
    });
    const maxBytes = MAX_BYTES_PER_CONTAINER * images.length;
    const held = images.filter(({ worthBytes }) => worthBytes > 0);
    return {
      score(row) {
        let bytes = 0;
        for (const { worthBytes, holds } of held) if (holds[row]) bytes += worthBytes;
        return bytes <= MIN_BYTES ? 0 : percent(Math.min(bytes, maxBytes) - MIN_BYTES, maxBytes - MIN_BYTES);
      },
    };
  },
};
