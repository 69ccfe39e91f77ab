import { claimStatuses } from '../claims';
import { rejectAll, type FilterPlugin } from '../plugin';
import type { Refusal } from '../refusal';

export const VolumeRestrictions: FilterPlugin = {
  prepareFilter(cycle) {
    const { view, pod, spec, release } = cycle;
    if (!spec.claims) return undefined;
    const missing = claimStatuses(cycle).find(({ state }) => state === 'missing');
    if (missing) {
      const reason = `persistentvolumeclaim "${missing.name}" not found`;
      return rejectAll({ kind: 'claim-unusable', claim: missing.name, problem: 'does not exist', reason });
    }
    const conflicts = spec.claims.flatMap((claim): Refusal[] => {
      if (!view.get('PersistentVolumeClaim', pod.namespace, claim)?.accessModes.includes('ReadWriteOncePod')) return [];
      const holder = view
        .list('Pod', pod.namespace)
        .find((other) => other.spec.claims?.includes(claim) && cycle.rowOfPod(other) !== undefined);
      return holder ? [{ kind: 'claim-in-use', claim, holder, reason: release.claimInUseReason }] : [];
    });
    return conflicts.length > 0 ? { admits: () => false, refusals: () => conflicts } : undefined;
  },
};
