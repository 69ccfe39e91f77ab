import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reapAtExit } from './reaper';

/** A new, empty folder that is removed when this process ends. */
export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bayplan-test-')));
  reapAtExit({ folder });
  return folder;
}
