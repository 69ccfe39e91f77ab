import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { node } from '@bayplan/cluster/testing';
import { SECRET } from './alert-stage';
import { BayplanServer } from './bayplan-server';
import { Receiver } from './receiver';
import { scratch } from './scratch';

export const WITH_FAULTS = { NODE_OPTIONS: `--import=${new URL('./faults-preload.mjs', import.meta.url).href}` };

/** A server that is recording or standing by, and that ends with the test. */
export async function serve(options) {
  const server = await BayplanServer.start(options);
  onTestFinished(() => server.kill());
  await server.recorded();
  return server;
}

export const statusOf = async (server, route) => (await server.fetch(route)).status;

/** A webhook, with a configuration that sends it one namespace's alerts without delay. */
export async function listenTo(namespace) {
  const receiver = await Receiver.start();
  onTestFinished(() => receiver.stop());
  const hook = { name: 'ops', type: 'webhook', url: receiver.url, secret: SECRET, match: { namespaces: [namespace] } };
  return {
    receiver,
    config: { alerts: { for: '1s', groupWait: '0s', receivers: [hook] } },
    /** A delivery that is repeated under its ID counts once. */
    heard: () => [
      ...new Map(receiver.accepted.map(({ headers, json }) => [headers['webhook-id'], json.type])).values(),
    ],
  };
}

/** Adds a node, and waits for the live view to have it. */
export async function addNode(plane, server, name) {
  await plane.create(node(name));
  await server.until(`the node ${name}`, async () => (await server.fetch(`nodes/${name}`)).ok);
}

/** The history's `node-added` events of the nodes whose names begin so. */
export async function additions(server, prefix) {
  return (await server.all('events', { type: 'node-added' })).filter((event) => event.node.startsWith(prefix));
}

/** Until it is stopped, it adds nodes named PREFIX-N-kept, and adds and removes others. */
export function churn(plane, prefix) {
  let isOn = true;
  const running = (async () => {
    for (let i = 0; isOn && i < 10_000; i++) {
      await plane.create(node(`${prefix}-${i}-kept`));
      await plane.create(node(`${prefix}-${i}`));
      await sleep(100);
      await plane.remove('Node', undefined, `${prefix}-${i}`);
    }
  })();
  const stop = () => ((isOn = false), running);
  onTestFinished(stop);
  return stop;
}

/** A file system of its own, which can be filled. Undefined where this user may not mount one. */
export function smallDisk(size) {
  const folder = scratch();
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'tmpfs', folder]).status !== 0) return undefined;
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]));
  const ballast = join(folder, 'ballast');
  return {
    folder,
    fill() {
      try {
        for (;;) writeFileSync(ballast, Buffer.alloc(2 ** 20), { flag: 'a' });
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(ballast),
  };
}
