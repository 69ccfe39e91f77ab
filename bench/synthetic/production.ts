const PROBE = { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 10 };
const BULK = {
  env: Array.from({ length: 13 }, (_, index) => ({
    name: `SETTING_NUMBER_${index}`,
    value: `value-of-setting-${index}`,
  })),
  ports: [{ name: 'http', containerPort: 8080 }],
  readinessProbe: PROBE,
  livenessProbe: PROBE,
  volumeMounts: [{ name: 'config', mountPath: '/etc/app', readOnly: true }],
};

/** Gives a pod the bulk of one in production, none of which bears on placement. Other objects stay as they are. */
export function withProductionBulk(object) {
  if (object.kind !== 'Pod') return object;
  const containers = object.spec.containers.map((container) => ({ ...container, ...BULK }));
  return { ...object, spec: { ...object.spec, containers, volumes: [{ name: 'config', configMap: { name: 'app' } }] } };
}
