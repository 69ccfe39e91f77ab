import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../test/support';

const NOTE_PEAK = `import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync(process.env.PEAK_FILE, String(process.resourceUsage().maxRSS * 1024)));`;

/** Give `env` to a Node.js process, and call `bytes` once it has ended. */
export function peakMemory(): { env: NodeJS.ProcessEnv; bytes: () => number } {
  const file = join(scratch(), 'peak');
  return {
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(NOTE_PEAK)}`, PEAK_FILE: file },
    bytes: () => Number(readFileSync(file, 'utf8')),
  };
}
