import { matchesNodeTerm } from '@bayplan/cluster';
import { claimStatuses, type ClaimStatus } from '../claims';
import { rejectAll, type Filter, type FilterPlugin } from '../plugin';
import type { Refusal } from '../refusal';

type VolumeRefusal = Extract<Refusal, { kind: 'volume' }>;

function rejectionFor(claims: readonly ClaimStatus[]): Filter | undefined {
  const unusable = (claim: string, problem: string, reason: string) =>
    rejectAll({ kind: 'claim-unusable', claim, problem, reason });
  for (const claim of claims) {
    const subject = `persistentvolumeclaim "${claim.name}"`;
    if (claim.state === 'terminating') return unusable(claim.name, 'is being deleted', `${subject} is being deleted`);
    if (claim.state === 'lost') {
      const reason = `${subject} bound to non-existent persistentvolume "${claim.volumeName}"`;
      return unusable(claim.name, `has lost its volume ${claim.volumeName}`, reason);
    }
  }
  const unbound = claims.find(({ state }) => state === 'unbound');
  const reason = 'pod has unbound immediate PersistentVolumeClaims';
  return unbound && unusable(unbound.name, 'is not bound to a volume', reason);
}

export const VolumeBinding: FilterPlugin = {
  prepareFilter(cycle) {
    const claims = claimStatuses(cycle);
    const pins = claims.flatMap((status): VolumeRefusal[] => {
      const claim = status.name;
      if (status.state === 'bound' && status.volume.nodeAffinity) {
        const { name: volume, nodeAffinity } = status.volume;
        const reason = cycle.release.volumeAffinityReason;
        return [{ kind: 'volume', claim, volume, terms: nodeAffinity.nodeSelectorTerms, reason }];
      }
      if (status.state !== 'unprovisioned' || !status.selectedNode) return [];
      const terms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [status.selectedNode] }] }];
      return [{ kind: 'volume', claim, terms, reason: "node(s) didn't find available persistent volumes to bind" }];
    });
    const rejection = rejectionFor(claims);
    if (rejection || pins.length === 0) return rejection;
    const reaches = (row: number, { terms }: VolumeRefusal) =>
      terms.some((term) => matchesNodeTerm(term, cycle.table.node(row)));
    return {
      admits: (row) => pins.every((pin) => reaches(row, pin)),
      refusals: (row) => pins.filter((pin) => !reaches(row, pin)),
    };
  },
};
