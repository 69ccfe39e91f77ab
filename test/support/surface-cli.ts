import { runBayplan } from './cli';
import { keysOf, type Entry } from './surface-entries';
import type { SurfaceStage } from './surface-stage';

/** Modes that print one kind of document, and fill different parts of it. */
const SAME_ANSWER: Record<string, string> = {
  'check --fail-on never': 'check',
  'simulate LOSS': 'simulate STEP',
  'simulate --drain': 'simulate STEP',
  'simulate CHANGE': 'simulate STEP',
};

/** The arguments of each mode. */
function modesOf({ file, manifest, configFile, kubeconfig, databaseUrl }: SurfaceStage, serverUrl: string) {
  const source = ['-f', file];
  const config = ['--config', configFile];
  const server = ['--server', serverUrl];
  const patch = 'shop/cache={"spec":{"template":{"spec":{"nodeSelector":{"example.com/rack":"two"}}}}}';
  return {
    check: ['check', ...source, ...config],
    findings: ['findings', ...source],
    plan: ['plan', ...source, '--severity', 'info'],
    report: ['report', ...source, ...config],
    'explain POD': ['explain', 'shop/web-abc12-1', ...source],
    'explain --pending': ['explain', '--pending', ...source],
    'simulate LOSS': ['simulate', '--lose-node', 'c', '--lose-zone', 'east', '--lose-pool', 'general', ...source],
    'simulate --drain': ['simulate', '--drain', 'b', '--drain', 'a', ...source],
    'simulate CHANGE': [
      'simulate',
      '--add-nodes',
      'a',
      '--scale',
      'shop/web=3',
      '--patch',
      patch,
      '--apply',
      manifest,
      ...source,
    ],
    'simulate --matrix': ['simulate', '--matrix', ...source],
    capacity: ['capacity', ...source],
    'capacity --nodes': ['capacity', '--nodes', ...source],
    'capacity --consolidate': ['capacity', '--consolidate', ...source],
    'capacity --headroom': ['capacity', '--headroom', 'shop/web', ...source],
    usage: ['usage', ...source],
    'usage --server': ['usage', ...server],
    'usage WORKLOAD': ['usage', 'shop/cache', ...source],
    'usage --node': ['usage', '--node', 'b', ...source],
    'alerts test': ['alerts', 'test', ...config],
    token: ['token', 'ci'],
    doctor: ['doctor', '--kubeconfig', kubeconfig, '--database-url', databaseUrl, ...config],
    'check --fail-on never': ['check', '--fail-on', 'never', ...source],
    'check of a missing file': ['check', '-f', `${file}.missing`],
    'check with an unknown flag': ['check', '--unknown', ...source],
  };
}

/**
 * The fields that each command prints with `-o json` on the stage, and its exit status. What the stage leaves null or
 * empty is guarded by the routes, which have the same schemas, and so is `capacity --period`, which needs a history.
 */
export async function commandAnswers(stage: SurfaceStage, serverUrl: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const [mode, args] of Object.entries(modesOf(stage, serverUrl))) {
    const { status, stdout } = await runBayplan([...args, '-o', 'json']);
    entries.push([`exit of ${mode}`, [String(status)]]);
    if (stdout) entries.push(...keysOf(`json of ${SAME_ANSWER[mode] ?? mode}`, JSON.parse(stdout)));
  }
  return entries;
}
