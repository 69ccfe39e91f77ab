import { z } from 'zod';

const MAX_INSTANCE_TYPES = 5000;
/** Far above any machine's, in any currency. Sums of hundredths then stay exact. */
const MAX_HOURLY = 1e7;

const hourlySchema = z
  .number({ error: 'Expected a price an hour such as 0.192, without quotes or a currency' })
  .positive('Expected more than zero. Leave out what has no price')
  .max(MAX_HOURLY, 'Expected the price of one hour');

const capacityTypeSchema = z.enum(['on-demand', 'spot', 'reserved']).default('on-demand');

const instanceTypeSchema = z.strictObject({
  name: z
    .string({ error: 'Expected an instance type as text; put a number in quotes' })
    .regex(/^[\w.-]{1,63}$/, "Expected an instance type as in its nodes' labels, such as m6i.xlarge"),
  capacityType: capacityTypeSchema,
  hourly: hourlySchema,
});

const resourcesSchema = z.strictObject({
  capacityType: capacityTypeSchema,
  coreHourly: hourlySchema,
  gibHourly: hourlySchema,
  gpuHourly: hourlySchema.optional(),
});

function refuseRepeats(entries: readonly { name?: string; capacityType: string }[], context: z.RefinementCtx): void {
  const seen = new Set<string>();
  for (const [i, { name, capacityType }] of entries.entries()) {
    const key = `${name} ${capacityType}`;
    const what = name === undefined ? 'capacity type' : 'name and capacity type';
    if (seen.has(key)) context.addIssue({ code: 'custom', path: [i], message: `An earlier entry has this ${what}` });
    seen.add(key);
  }
}

const CURRENCY = 'Expected a currency code of three capitals, such as USD or EUR';

/** The `prices` part of the configuration, and of an entry of its `clusters`. */
export const pricesConfigSchema = z
  .strictObject({
    currency: z
      .string({ error: CURRENCY })
      .regex(/^[A-Z]{3}$/, CURRENCY)
      .optional(),
    instanceTypes: z
      .array(instanceTypeSchema)
      .max(MAX_INSTANCE_TYPES, `Expected at most ${MAX_INSTANCE_TYPES} entries`)
      .superRefine(refuseRepeats)
      .default([]),
    resources: z.array(resourcesSchema).superRefine(refuseRepeats).default([]),
    metrics: z.enum(['opencost', 'karpenter', 'off']).optional(),
  })
  .superRefine(({ currency, instanceTypes, resources, metrics = 'off' }, context) => {
    if (instanceTypes.length + resources.length === 0) return;
    const refuse = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
    if (currency === undefined) refuse('currency', 'Prices need their currency, such as USD or EUR');
    if (metrics !== 'off')
      refuse('metrics', 'Prices have one source. Give either this, or instanceTypes and resources');
  });
export type PricesConfig = z.output<typeof pricesConfigSchema>;
