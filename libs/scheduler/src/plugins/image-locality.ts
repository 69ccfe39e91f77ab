import { memoiseByPart, type NodeRecord } from '@bayplan/cluster';
import { addToGroup, sumOf } from '@bayplan/common';
import type { ScorePlugin } from '../framework/plugin';
import { percent, zeros } from '../framework/scores';

const MIN_BYTES = 23 * 2 ** 20;
const MAX_BYTES_PER_CONTAINER = 1000 * 2 ** 20;

const withTag = (image: string) => (image.lastIndexOf(':') > image.lastIndexOf('/') ? image : `${image}:latest`);

/** Nodes share the record of an image, so there are far fewer to search than copies. By their first row. */
function rowsByImage(nodes: readonly NodeRecord[]) {
  const rows = new Map<NodeRecord['images'][number], number[]>();
  nodes.forEach(({ images }, row) => {
    for (const image of images) addToGroup(rows, image, row);
  });
  return rows;
}

/** An image is worth its size times the share of nodes that hold it, so that one node does not draw every pod. */
function holdingsOf(byImage: ReturnType<typeof rowsByImage>, nodes: number, name: string) {
  const holders = new Set<number>();
  let sizeBytes: number | undefined;
  byImage.forEach((rows, image) => {
    if (!image.names.includes(name)) return;
    sizeBytes ??= image.sizeBytes;
    for (const row of rows) holders.add(row);
  });
  const holds = new Uint8Array(holders.size > 0 ? nodes : 0);
  for (const row of holders) holds[row] = 1;
  return { worthBytes: Math.trunc((sizeBytes ?? 0) * (holders.size / nodes)), holds };
}

const imagesOn = memoiseByPart(
  ({ images }) => images,
  (nodes) => ({ byImage: rowsByImage(nodes), known: new Map<string, ReturnType<typeof holdingsOf>>() }),
);

export const ImageLocality: ScorePlugin = {
  score({ spec, table, release }, feasible) {
    const { byImage, known } = imagesOn(table.nodes);
    if (byImage.size === 0) return 0;
    const ofContainers = [...(spec.initContainers ?? []), ...spec.containers].map(({ image }) => image);
    const ofVolumes = (release.scoresImageVolumes && spec.imageVolumes) || [];
    const images = [...ofContainers, ...ofVolumes].map((image) => {
      const holdings = known.get(image) ?? holdingsOf(byImage, table.nodes.length, withTag(image));
      known.set(image, holdings);
      return holdings;
    });
    const maxBytes = MAX_BYTES_PER_CONTAINER * (release.scalesForImageVolumes ? images : ofContainers).length;
    const held = images.filter(({ worthBytes }) => worthBytes > 0);
    const scoreOf = (bytes: number) =>
      bytes <= MIN_BYTES ? 0 : percent(Math.min(bytes, maxBytes) - MIN_BYTES, maxBytes - MIN_BYTES);
    // Most images are too rare to earn a point, even on a node that has them all.
    if (scoreOf(sumOf(held, ({ worthBytes }) => worthBytes)) === 0) return 0;
    const scores = zeros(feasible.length);
    for (let i = 0; i < feasible.length; i++) {
      let bytes = 0;
      for (let j = 0; j < held.length; j++)
        if (held[j]?.holds[feasible[i] ?? 0] === 1) bytes += held[j]?.worthBytes ?? 0;
      if (bytes > 0) scores[i] = scoreOf(bytes) | 0;
    }
    return scores;
  },
};
