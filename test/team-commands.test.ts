import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { deployed, namespace, node } from '@bayplan/cluster/testing';
import { bayplanJson, Receiver, runBayplan, scratch } from './support';

const sections = readFileSync('docs/teams.md', 'utf8').split('\n## ');
const manual = sections.filter((text) => /^A (team's view|weekly digest)/.test(text)).join('\n');

function written(name, text) {
  const file = join(scratch(), name);
  writeFileSync(file, text);
  return file;
}

it("prints what the manual's examples show, and sends the digest", async () => {
  const slack = await Receiver.start();
  onTestFinished(() => slack.stop());
  const config = written('bayplan.yaml', /```yaml\n(.*?)```/s.exec(manual)[1]);
  const examples = [...manual.matchAll(/^\$ bayplan (.*)\n((?:[^$`\n].*\n)+)/gm)];
  expect(examples).toHaveLength(3);
  for (const [, line, shown] of examples) {
    const args = line.split(' ').flatMap((arg) => (arg === 'bayplan.yaml' ? [config, '--send'] : arg));
    const { stdout, stderr } = await runBayplan(args, { env: { SLACK_WEBHOOK_URL: slack.url } });
    expect([stdout.split('\n'), stderr]).toEqual([expect.arrayContaining(shown.trim().split('\n')), '']);
  }
  const [{ json }, ...more] = slack.accepted;
  expect([json.text, more]).toEqual([expect.stringMatching(/team=retail in demo\. 🔴 payments\/checkout/), []]);
  expect(JSON.stringify(json)).toContain('/clusters/demo/overview?namespace=payments%2Cshop|');
  expect(JSON.stringify(json)).not.toContain('edge/');
});

it("narrows a digest to a team's workloads within a shared namespace, and takes -n twice", async () => {
  const stacked = (name, home, team) => {
    const [deployment, ...rest] = deployed(name, ['a', 'a'], { namespace: home });
    return [{ ...deployment, metadata: { ...deployment.metadata, labels: team && { team } } }, rest];
  };
  const objects = [
    [node('a', { zone: 'x' }), node('b', { zone: 'y' })],
    [namespace('pay', { team: 'pay' }), namespace('shared'), namespace('rest')],
    [stacked('api', 'pay'), stacked('lodger', 'pay', 'other'), stacked('gate', 'shared', 'pay')],
    [stacked('neighbour', 'shared'), stacked('stranger', 'rest')],
  ];
  const file = written('cluster.json', JSON.stringify(objects.flat(Infinity)));
  const routes = { match: { labels: { team: 'pay' } }, exclude: { rules: ['zone-colocation'] } };
  const receivers = [{ name: 'pay', type: 'slack', url: 'http://127.0.0.1:9/', ...routes }];
  const prices = { currency: 'USD', resources: [{ coreHourly: 0.03, gibHourly: 0.004 }] };
  const config = written('config.yaml', JSON.stringify({ alerts: { receivers }, prices }));
  const report = await bayplanJson(['alerts', 'digest', 'pay', '-f', file, '--config', config]);
  expect(report).toMatchObject({ pods: 4, narrowedTo: { namespaces: ['pay', 'shared'] } });
  expect(report.zones[0].message).toMatch(/^pay\/api and shared\/gate would be down/);
  expect(report.cost.namespaces.map(({ name, pods }) => `${name} ${pods}`)).toEqual(['pay 2', 'shared 2']);
  expect(JSON.stringify(report)).not.toMatch(/lodger|neighbour|stranger|"zone-colocation:/);

  const { items } = await bayplanJson(['findings', '-f', file, '-n', 'rest', '-n', 'pay']);
  expect(new Set(items.map((finding) => finding.namespace))).toEqual(new Set(['rest', 'pay']));
});
