import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { deployed, hardAntiAffinity, node, rolledOut, term } from '@bayplan/cluster/testing';
import { plan } from './planning';

/** No API server accepts such names, and none can be made to stall, so a stand-in for kubectl answers. */
function run(script, answers, env?) {
  const folder = mkdtempSync(join(tmpdir(), 'plan-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const kubectl = `#!/bin/sh\nprintf '%s\\n' "$@" >>calls\ncase "$*" in\n${answers}\n*unschedulable*) printf 'ready=True cordoned= taints=' ;;\n*.spec.strategy*) printf %s 'RollingUpdate 25%/25%' ;;\n*.spec.replicas*) printf 2 ;;\nesac\n`;
  writeFileSync(join(folder, 'kubectl'), kubectl, { mode: 0o755 });
  writeFileSync(join(folder, 'calls'), '');
  const PATH = `${folder}:${process.env.PATH}`;
  const outcome = spawnSync('sh', ['-c', script], { cwd: folder, env: { PATH, ...env }, encoding: 'utf8' });
  return {
    ...outcome,
    files: readdirSync(folder).sort(),
    words: readFileSync(join(folder, 'calls'), 'utf8').split('\n'),
  };
}
const podsAnswer = (...lines) => `*'get pods'*) printf '${lines.join('\\n')}\\n' ;;`;

it.each(["x'; touch hit; '", '$(touch hit)', '`touch hit`', 'a "b" \\ * #'])('keeps the name %s as text', (name) => {
  const objects = [node(`${name}1`), node(`${name}2`), deployed(name, [`${name}1`, `${name}1`], { namespace: name })];
  for (const only of ['patches', 'deletions']) {
    const { script } = plan(objects, { only, kubectlTarget: { context: name } });
    const { status, stdout, files, words } = run(script, podsAnswer('1|a|True|', '2|b|True|'));
    expect({ status, files }).toEqual({ status: 0, files: ['calls', 'kubectl'] });
    expect(stdout).toContain(`Step 1 of 1: ${name}/${name}: `);
    expect(words).toEqual(expect.arrayContaining([`--context=${name}`, name, `${name}2`, `app=${name}`]));
  }
});

const nodes = [node('a'), node('b')];

it('changes nothing while a pod is not Ready or is terminating, and says what it saw', () => {
  const { script } = plan([nodes, deployed('web', ['a', 'a'])]);
  const pods = podsAnswer('1|a|True|', '2|a|False|', '3|a|True|2026-01-01T00:00:00Z');
  const { status, stderr, words } = run(script, pods, { WAIT_SECONDS: '1' });
  expect(status).toBe(1);
  expect(stderr).toContain(
    'Stopped at step 1: after 1 seconds, shop/web has 1 of 3 pods Ready, and the plan expects 2 of 2.',
  );
  expect(words).not.toContain('patch');
});

it('waits for the old pods of an Argo Rollout to go, which kubectl cannot watch', () => {
  const { script } = plan([nodes, rolledOut('web', ['a', 'a'])]);
  const answers = `*currentPodHash*) printf abc12 ;;\n${podsAnswer('uid-1|a|True|', 'uid-2|b|True|')}`;
  const { stderr, words } = run(script, answers, { WAIT_SECONDS: '1' });
  expect(words).toEqual(expect.arrayContaining(['patch', 'rollouts.argoproj.io']));
  expect(stderr).toContain('shop/web still has pods from before the step.');
});

it('waits for a rollout that a step lets go on', () => {
  const podSpec = { affinity: hardAntiAffinity(term('web')) };
  const [, ...old] = deployed('web', ['a', 'b'], { podSpec });
  const [deployment, set, waiting] = deployed('web', [null], { podSpec, hash: 'def34', revision: 2 });
  deployment.spec.replicas = 2;
  const { steps, script } = plan([nodes, deployment, old, set, waiting]);
  expect(steps).toMatchObject([{ title: 'Let a rollout remove an old pod before it adds a new one' }]);
  expect(script).toContain('kube -n shop rollout status deployment web');
});

it('refuses a wait that is no number', () => {
  const { status, words } = run(plan([nodes, deployed('web', ['a', 'a'])]).script, '', { WAIT_SECONDS: '10m' });
  expect({ status, words }).toEqual({ status: 2, words: [''] });
});

it('has no name that kubectl would take for a flag', () => {
  const { steps, script } = plan([nodes, deployed('--all', ['a', 'a'])]);
  expect(steps).toHaveLength(1);
  expect(run(script, podsAnswer('1|a|True|', '2|b|True|')).words).not.toContain('--all');
});
