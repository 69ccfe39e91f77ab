import { randomBytes } from 'node:crypto';
import { controller, node, softAntiAffinity, term } from '@bayplan/cluster/testing';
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
