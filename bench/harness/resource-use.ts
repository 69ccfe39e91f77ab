import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../test/support';

const NOTE_USE = `import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync(process.env.USE_FILE, JSON.stringify(process.resourceUsage())));`;

/** Give `env` to a Node.js process, and call the others once it has ended. */
export function resourceUse(): { env: NodeJS.ProcessEnv; peakBytes: () => number; cpuMs: () => number } {
  const file = join(scratch(), 'use');
  const read = () => JSON.parse(readFileSync(file, 'utf8')) as NodeJS.ResourceUsage;
  return {
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(NOTE_USE)}`, USE_FILE: file },
    peakBytes: () => read().maxRSS * 1024,
    cpuMs: () => (read().userCPUTime + read().systemCPUTime) / 1000,
  };
}
