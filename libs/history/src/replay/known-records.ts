import type { ClusterRecord, ClusterView } from '@bayplan/cluster';
import { sameContent } from '@bayplan/common';

/** How many more pods may be missing than found, and how seldom one is looked for after that. */
const PATIENCE = 16;

export type KnownRecords = (stored: ClusterRecord) => ClusterRecord | undefined;

/**
 * Finds the record in a view that equals a stored one. Using that saves memory, and keeps what is cached for it.
 * A look-up among all pods costs as much as decoding one, so it only samples them while most have been replaced.
 */
export function knownRecords(view: ClusterView): KnownRecords {
  let [credit, skipped] = [PATIENCE, 0];
  return (stored) => {
    const isPod = stored.kind === 'Pod';
    if (isPod && credit === 0 && ++skipped % PATIENCE !== 0) return undefined;
    const namesake = view.get(stored.kind, stored.namespace, stored.name);
    const equal = sameContent(namesake, stored) ? namesake : undefined;
    if (isPod) credit = equal ? Math.min(PATIENCE, credit + 1) : Math.max(0, credit - 1);
    return equal;
  };
}
