export const richPodAutoscalers = (inShop) => [
  inShop('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', {
    spec: {
      targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'rich' },
      updatePolicy: { updateMode: 'Initial' },
      resourcePolicy: {
        containerPolicies: [
          { containerName: '*', controlledResources: ['memory'] },
          { containerName: 'proxy', mode: 'Off' },
          { containerName: 'agent', controlledResources: [] },
        ],
      },
    },
    status: {
      recommendation: { containerRecommendations: [{ containerName: 'main', target: { memory: '262144k' } }] },
    },
  }),
  inShop('autoscaling/v2', 'HorizontalPodAutoscaler', {
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'rich' },
      minReplicas: 2,
      maxReplicas: 9,
      metrics: [
        { type: 'Pods', pods: { metric: { name: 'queued' }, target: { type: 'AverageValue', averageValue: '5' } } },
        { type: 'Resource', resource: { name: 'memory', target: { type: 'Utilization', averageUtilization: 50 } } },
        {
          type: 'ContainerResource',
          containerResource: {
            name: 'cpu',
            container: 'main',
            target: { type: 'AverageValue', averageValue: '250m' },
          },
        },
      ],
    },
  }),
];
