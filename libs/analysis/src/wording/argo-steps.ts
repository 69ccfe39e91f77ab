import { workloadKey, type Canary, type CanaryStep, type ControllerRecord } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { agree, listed } from '@bayplan/format';

const MAX_STEPS_NAMED = 6;

/** Undefined for a step that only sets how many pods there are. */
function whatIs({ setWeight, setCanaryScale, pause, analysis, experiment, plugin, ...routes }: CanaryStep) {
  if (setWeight !== undefined || setCanaryScale) return undefined;
  if (pause) return pause.duration === undefined ? 'the wait for a promotion' : 'the pause';
  if (analysis) return 'the analysis';
  if (experiment) return 'the experiment and its pods';
  if (plugin) return 'the plugin';
  return (routes.setHeaderRoute ?? routes.setMirrorRoute) ? 'the route' : 'the unknown action';
}

function partsOfCanary({ steps = [], analysis, trafficRouting, replicaProgressThreshold }: Canary, from: number) {
  const numbered = steps.map((step, index) => ({ step, number: index + 1 })).slice(from);
  const bySort = [...groupBy(numbered, ({ step }) => whatIs(step))].map(([what, own]) => {
    const numbers = own.map(({ number }) => String(number));
    return `${what} at ${agree(own.length, 'step', 'steps')} ${listed(numbers, MAX_STEPS_NAMED)}`;
  });
  return [
    ...bySort,
    analysis && 'the background analysis',
    trafficRouting && 'traffic routing',
    replicaProgressThreshold && 'replicaProgressThreshold',
  ];
}

/** What the update of an Argo Rollout has still to go through, besides changes to its numbers of pods. */
export function describeUnmodelled(rollout: ControllerRecord, fromStep = 0): string | undefined {
  const { canary, blueGreen } = rollout.strategy ?? {};
  const parts = [
    ...(canary ? partsOfCanary(canary, fromStep) : []),
    blueGreen?.prePromotionAnalysis && 'the analysis before the promotion',
    blueGreen?.autoPromotionEnabled === false && 'the wait for a promotion',
    blueGreen?.autoPromotionEnabled !== false && Boolean(blueGreen?.autoPromotionSeconds) && 'the pause',
    blueGreen?.postPromotionAnalysis && 'the analysis after the promotion',
  ].filter((part) => typeof part === 'string');
  if (parts.length === 0) return undefined;
  return `Not modelled in the update of ${workloadKey(rollout)}, and taken to pass at once: ${parts.join('; ')}.`;
}
