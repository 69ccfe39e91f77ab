import { join } from 'node:path';
import { ensureBuilt } from './bundle.mjs';
import { handOver } from './hand-over.mjs';
import { ensureInstalled } from './install.mjs';
import { ROOT } from './npm.mjs';

ensureInstalled();
ensureBuilt();
await handOver(join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run');
