import { maySilence, namespacesOf } from '@bayplan/api/grants';
import type { SilenceFields } from '@bayplan/api/patterns';
import { computed } from 'vue';
import { useCaller } from './caller';
import { useCluster } from './cluster';

/** What the caller may see and do in the current cluster. The server decides; this only spares a refusal. */
export function useAccess() {
  const [caller, cluster] = [useCaller(), useCluster()];
  const within = (role: 'viewer' | 'operator') => caller.data && namespacesOf(caller.data, cluster.name, role);
  /** The names and patterns. Undefined where nothing limits the role, or the caller has it nowhere. */
  const limitsOf = (role: 'viewer' | 'operator') => within(role)?.lists[0];
  return {
    caller,
    limitedTo: computed(() => limitsOf('viewer')),
    operatesIn: computed(() => limitsOf('operator')),
    isOperator: computed(() => within('operator') !== undefined),
    maySilence: (match: SilenceFields) => caller.data !== undefined && maySilence(caller.data, cluster.name, match),
  };
}
