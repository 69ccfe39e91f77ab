import { StorageSerializers, useLocalStorage } from '@vueuse/core';
import { computed, reactive, watch } from 'vue';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import type { Resource } from '../data/resource';
import { useAbridgedApi, useApi } from '../data/use-api';
import { hasBegun, keep, progressOf, type KeptPlan } from './progress';

/**
 * The consolidation plan. Once a node is cordoned, a fresh plan leaves it out. So the browser keeps the plan that is
 * being followed, until its reader lets go of it.
 */
export function usePlan(scopeOf: () => { pool?: string; zone?: string }) {
  const cluster = useCluster();
  const kept = useLocalStorage<KeptPlan | null>(`bayplan-plan:${document.baseURI}:${cluster.name}`, null, {
    serializer: StorageSerializers.object,
    shallow: true,
    writeDefaults: false,
  });
  const canFollow = computed(() => cluster.at === undefined && cluster.status.origin !== 'file');
  const followed = computed(() => (canFollow.value && kept.value?.state === 'followed' ? kept.value : undefined));

  const fresh = useAbridgedApi('capacity/consolidation', () => (followed.value ? undefined : scopeOf()), {
    topics: ['objects'],
    intervalMs: 60_000,
    whenLarge: 'on-request',
  });
  const drains = useApi('capacity/drains', () => (canFollow.value && kept.value ? {} : undefined), {
    topics: ['objects'],
    intervalMs: 3000,
  });

  watch(
    () => drains.data,
    (now) =>
      now &&
      kept.value &&
      hasBegun(kept.value, now, cluster.now) &&
      (kept.value = { ...kept.value, state: 'followed' }),
  );
  watch(
    () => fresh.data,
    async (plan) => {
      if (!plan || plan.abridged || !canFollow.value) return;
      // Asked anew, since the plan may have been made after a cordon that `drains` has yet to hear of.
      const now = await request(clusterQuery(cluster.name, 'capacity/drains', {})).catch(() => undefined);
      if (now && plan === fresh.data) kept.value = keep(kept.value, plan, now, cluster.now);
    },
  );

  const plan = computed(() => followed.value?.plan ?? fresh.data);
  return reactive({
    plan,
    canFollow,
    loadWhole: () => fresh.loadWhole(),
    followedSince: computed(() => followed.value?.shownAt),
    /** What the plan on show is waiting for. */
    resource: computed((): Resource<unknown> => (followed.value ? drains : fresh)),
    steps: computed(() => (plan.value ? progressOf(plan.value, followed.value && drains.data) : [])),
    pendingPods: computed(() => drains.data?.pendingPods ?? 0),
    follow: () => fresh.data && (kept.value = { plan: fresh.data, shownAt: cluster.now, state: 'followed' }),
    drop: () => kept.value && (kept.value = { ...kept.value, state: 'dropped' }),
  });
}
