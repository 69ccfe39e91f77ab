import { z } from 'zod';
import { timeSchema } from './common';

export const configStatusSchema = z.object({
  loadedAt: timeSchema.describe('When the configuration in force was read'),
  refused: z
    .object({
      at: timeSchema,
      faults: z.array(z.string()).describe('Each with its line. Empty for a caller who may not see everything.'),
    })
    .nullable()
    .describe('Set while the latest file is refused, and the one before it stays in force'),
  needsRestart: z.array(z.string()).describe('The keys that have changed, and keep their old value until a restart'),
});

export type ConfigStatus = z.infer<typeof configStatusSchema>;
