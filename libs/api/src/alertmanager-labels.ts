import { z } from 'zod';

/** Those that Bayplan sets, on some alerts or on all. */
const OWN_LABELS = new Set([
  'alertname',
  'source',
  'finding',
  'severity',
  'cluster',
  'namespace',
  'workload_kind',
  'workload',
  'node',
  'test',
]);

/** What a Kubernetes label is called in Alertmanager. */
export function alertmanagerNameOf(key: string): string {
  const name = key.replaceAll(/\W/g, '_');
  return OWN_LABELS.has(name) || /^\d/.test(name) ? `label_${name}` : name;
}

const keySchema = z
  .string()
  .regex(/^(?:[a-z\d][a-z\d.-]{0,252}\/)?[A-Za-z\d][\w.-]{0,62}$/, "Expected a label's key, such as team");

export const carriedLabelsSchema = z
  .array(keySchema, { error: "Expected a list of labels' keys, such as [team]" })
  .max(30)
  .superRefine((keys, context) => {
    const names = keys.map(alertmanagerNameOf);
    for (const [i, name] of names.entries()) {
      if (names.indexOf(name) < i)
        context.addIssue({ code: 'custom', path: [i], message: `An earlier key also becomes the label ${name}` });
    }
  });
