import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { controller, node, softAntiAffinity, term } from '@bayplan/cluster/testing';
import { scratch } from './scratch';
import { Stage } from './stage';

export const SECRET = `whsec_${randomBytes(32).toString('base64')}`;

/** The Deployment "web" gets both replicas on the only node, and then a second node joins. */
export async function stackReplicas(plane, name) {
  const stage = await Stage.open(plane, name);
  await stage.add(node('a'));
  await stage.deploy(
    controller('Deployment', 'web', { replicas: 2, podSpec: { affinity: softAntiAffinity(term('web')) } }),
  );
  await stage.add(node('b'));
  return stage;
}

export const atPath = (requests, path) => requests.filter((request) => request.path === path);

export const TOKEN = 'T0KEN-in-the-URL';

export const hook = (receiver, match) => ({
  name: 'ops',
  type: 'webhook',
  url: `${receiver.url}/${TOKEN}`,
  secret: SECRET,
  match,
});
export const configOf = (...receivers) => ({ alerts: { for: '1s', groupWait: '0s', receivers } });
export const heard = (receiver) =>
  receiver.accepted.map(({ json }) => `${json.type} ${json.data.alerts.map(({ rule }) => rule).join()}`);

export function writeFile(name, content) {
  const file = join(scratch(), name);
  writeFileSync(file, JSON.stringify(content));
  return file;
}
