// Adds new names to the list that test/release-surface.test.ts guards. It removes none. Run `npm run build` first.
import { readFileSync, writeFileSync } from 'node:fs';
import {
  currentSurface,
  formatSurface,
  missingFrom,
  parseSurface,
  SURFACE_FILE,
  surfaceOf,
} from '../test/support/surface';

const released = parseSurface(readFileSync(SURFACE_FILE, 'utf8'));
const current = await currentSurface();
writeFileSync(SURFACE_FILE, formatSurface(surfaceOf([...current, ...released])));
console.log(`Added ${missingFrom(current, released).length} names.`);
for (const name of missingFrom(released, current)) {
  console.error(`Gone, which breaks callers: ${name}`);
  process.exitCode = 1;
}
