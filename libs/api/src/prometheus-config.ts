import { z } from 'zod';
import { headersSchema, urlSchema } from './http-config';

const text = z.string({ error: 'Expected text; put a number or a boolean in quotes' }).min(1, 'Expected some text');

/** The `prometheus` part of the configuration, and of an entry of its `clusters`. */
export const prometheusConfigSchema = z
  .strictObject({
    url: urlSchema,
    labels: z.record(z.string().regex(/^[a-z_]\w*$/i, 'Expected the name of a Prometheus label'), text),
    headers: headersSchema,
    bearerToken: text.trim().regex(/^[\x21-\x7E]+$/, 'Expected the token alone, without "Bearer" or any space'),
    bearerTokenFile: text,
    username: text,
    password: text,
    caFile: text,
    proxyUrl: urlSchema,
  })
  .partial()
  .superRefine((config, context) => {
    const [first, second] = (['bearerToken', 'bearerTokenFile', 'username'] as const).filter((key) => config[key]);
    if (second) context.addIssue({ code: 'custom', path: [second], message: `Expected this or ${first}, not both` });
    if (config.password && !config.username)
      context.addIssue({ code: 'custom', path: ['password'], message: 'Expected a username beside it' });
  });

export type PrometheusConfig = z.output<typeof prometheusConfigSchema>;
