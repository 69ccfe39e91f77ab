import type { Simulation, SimulationStep } from '@bayplan/api/simulation';
import { computed, reactive, shallowReactive } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useAbridged, type Abridgeable } from '../data/use-api';
import { decodeSteps, encodeSteps, formatStep } from './steps';

const linkOf = (...steps: SimulationStep[]) => JSON.stringify(encodeSteps(steps));

/** At the instant being viewed. */
const ask = (
  { name, at }: ReturnType<typeof useCluster>,
  steps: readonly SimulationStep[],
  signal: AbortSignal,
  abridge: 'true' | undefined,
  autoscalers?: boolean,
) =>
  request(clusterQuery(name, 'POST simulations', { at, abridge }), {
    body: { steps: [...steps], autoscalers },
    signal,
  });

/** The steps in the URL. The browser's Back button undoes each change. */
export function useSteps() {
  const [route, router, cluster] = [useRoute(), useRouter(), useCluster()];
  const decoded = computed(() => decodeSteps([route.query['step'] ?? []].flat().map(String), route.hash));
  const list = computed(() => decoded.value.filter((step) => typeof step !== 'string'));
  /** Manifests and patches as they were written, by what the link has of each. They are only ever in memory. */
  const written = shallowReactive(new Map<string, SimulationStep>());
  const whole = computed(() => list.value.map((step) => written.get(linkOf(step)) ?? step));

  function set(steps: readonly SimulationStep[], replace = false) {
    const { step, hash } = encodeSteps(steps);
    void router.push({ query: { ...route.query, step }, hash, replace });
  }
  function toggle(step: SimulationStep) {
    const others = list.value.filter((other) => formatStep(other) !== formatStep(step));
    set(others.length < list.value.length ? others : [...others, step]);
  }

  /** What a link may have of a step that is to go at this position. Rejects where the server refuses the step. */
  async function shareableOf(step: SimulationStep, position: number, signal: AbortSignal) {
    const shareable = (
      await ask(cluster, [...whole.value.slice(0, position), step], signal, 'true')
    ).shareableSteps?.at(-1);
    if (shareable) written.set(linkOf(shareable), step);
    return shareable;
  }

  /** Takes all but what placement needs out of a link that came with more. */
  function withhold(shareable: readonly SimulationStep[]) {
    if (linkOf(...shareable) === linkOf(...list.value)) return;
    const steps = whole.value;
    shareable.forEach((step, index) => written.set(linkOf(step), steps[index] ?? step));
    set(shareable, true);
  }

  return reactive({
    list,
    whole,
    unreadable: computed(() => decoded.value.filter((step) => typeof step === 'string')),
    set,
    toggle,
    shareableOf,
    withhold,
  });
}

export type Steps = ReturnType<typeof useSteps>;

/** Without steps, nothing is asked. */
export function useSimulation(
  stepsOf: () => readonly SimulationStep[],
  onShareable?: (steps: readonly SimulationStep[]) => void,
  hasAutoscalers = () => true,
): Abridgeable<Simulation> {
  const cluster = useCluster();
  // Before the question mark, the steps keep one scenario's answer from being shown as another's.
  const key = () => `${encodeURIComponent(JSON.stringify([stepsOf(), hasAutoscalers()]))}?${cluster.at}`;
  return useAbridged(
    () => (stepsOf().length > 0 ? key() : undefined),
    async (abridge, signal) => {
      const answer = await ask(cluster, stepsOf(), signal, abridge, hasAutoscalers());
      if (answer.shareableSteps && !signal.aborted) onShareable?.(answer.shareableSteps);
      return answer;
    },
    { topics: ['objects'], intervalMs: 10_000, whenLarge: 'once' },
  );
}
