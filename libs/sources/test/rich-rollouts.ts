import { argoRollout } from '@bayplan/cluster/testing';

/** Between them they set every field that is read. */
export const richRollouts = (podSpec) => [
  argoRollout('canary', {
    podSpec,
    replicas: 4,
    restartAt: '2024-05-01T10:00:00Z',
    paused: true,
    strategy: {
      canary: {
        maxSurge: '30',
        maxUnavailable: 0,
        replicaProgressThreshold: { type: 'Percent', value: 90 },
        antiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: { weight: 7 } },
        trafficRouting: { maxTrafficWeight: 1000, nginx: { stableIngress: 'web' } },
        dynamicStableScale: true,
        minPodsPerReplicaSet: 2,
        analysis: { templates: [{ templateName: 'errors' }] },
        canaryMetadata: { labels: { role: 'canary' } },
        stableMetadata: { labels: { role: 'stable' } },
        steps: [
          { setWeight: 20 },
          { pause: {} },
          { pause: { duration: '1h' } },
          { setCanaryScale: { replicas: 1 } },
          { setCanaryScale: { weight: 10 } },
          { setCanaryScale: { matchTrafficWeight: true } },
          ...['analysis', 'experiment', 'plugin', 'setHeaderRoute', 'setMirrorRoute'].map((type) => ({
            [type]: { name: 'rich' },
          })),
        ],
      },
    },
    status: {
      currentPodHash: 'new',
      stableRS: 'old',
      blueGreen: { activeSelector: 'old' },
      currentStepIndex: 1,
      abort: true,
      pauseConditions: [{ reason: 'CanaryPauseStep' }],
      conditions: [
        { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' },
        { type: 'InvalidSpec', status: 'True' },
      ],
    },
  }),
  argoRollout('blue-green', {
    workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'rich', scaleDown: 'onsuccess' },
    strategy: {
      blueGreen: {
        activeService: 'web',
        previewReplicaCount: 1,
        autoPromotionEnabled: false,
        autoPromotionSeconds: 30,
        antiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} },
        prePromotionAnalysis: {},
        postPromotionAnalysis: {},
        previewMetadata: { labels: { role: 'preview' } },
        activeMetadata: { labels: { role: 'active' } },
      },
    },
  }),
];
