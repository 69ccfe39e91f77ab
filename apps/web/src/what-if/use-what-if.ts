import type { Simulation, SimulationStep } from '@bayplan/api/simulation';
import { computed, reactive } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { clusterUrl, request } from '../data/api';
import { useCluster } from '../data/cluster';
import type { Resource } from '../data/resource';
import { useLive } from '../data/use-api';
import { decodeSteps, encodeSteps, formatStep } from './steps';

/** The steps in the URL. The browser's Back button undoes each change. */
export function useSteps() {
  const [route, router] = [useRoute(), useRouter()];
  const decoded = computed(() => decodeSteps([route.query['step'] ?? []].flat().map(String), route.hash));
  const list = computed(() => decoded.value.filter((step) => typeof step !== 'string'));

  function set(steps: readonly SimulationStep[]) {
    const { step, hash } = encodeSteps(steps);
    void router.push({ query: { ...route.query, step }, hash });
  }
  function toggle(step: SimulationStep) {
    const others = list.value.filter((other) => formatStep(other) !== formatStep(step));
    set(others.length < list.value.length ? others : [...others, step]);
  }
  return reactive({
    list,
    unreadable: computed(() => decoded.value.filter((step) => typeof step === 'string')),
    set,
    toggle,
  });
}

export type Steps = ReturnType<typeof useSteps>;

/** At the instant being viewed. Without steps, nothing is asked. */
export function useSimulation(stepsOf: () => readonly SimulationStep[]): Resource<Simulation> {
  const cluster = useCluster();
  // Before the question mark, the steps keep one scenario's answer from being shown as another's.
  const key = () => `${encodeURIComponent(JSON.stringify(stepsOf()))}?${cluster.at}`;
  return useLive(
    () => (stepsOf().length > 0 ? key() : undefined),
    (_key, signal) =>
      request<Simulation>(clusterUrl(cluster.name, 'simulations', { at: cluster.at }), {
        method: 'POST',
        body: { steps: stepsOf() },
        signal,
      }),
    { topics: ['objects'], intervalMs: 10_000 },
  );
}
