import { createServer } from 'node:http';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { pod, recordOf } from '@bayplan/cluster/testing';
import { EVERY_NAMESPACE } from '@bayplan/common';
import { ClusterFeed } from '../src/feed/cluster-feed';

const PATIENT = { timeout: 50_000, interval: 5 };
const record = recordOf(pod('p'.repeat(250), { nodeName: 'a' }));
let http, server, feed;

beforeEach(async () => {
  http = createServer();
  server = new Server(http);
  feed = new ClusterFeed(
    server,
    () => ({ name: 'test' }),
    () => {},
  );
  server.on('connection', (socket) => feed.subscribe(socket, socket.handshake.auth, EVERY_NAMESPACE));
  await new Promise((resolve) => http.listen(0, '127.0.0.1', resolve));
});
afterEach(async () => {
  feed.stop();
  await server.close();
});

async function connect(auth = {}) {
  const before = feed.clients;
  const socket = io(`http://127.0.0.1:${http.address().port}`, { auth, transports: ['websocket'], forceNew: true });
  const client = { socket, syncs: [], batches: [], changes: 0 };
  socket.on('sync', (sync) => client.syncs.push(sync));
  socket.on('batch', ({ changes, ...batch }) => {
    client.batches.push(batch);
    client.changes += changes?.length ?? 0;
  });
  onTestFinished(() => void socket.disconnect());
  await expect.poll(() => socket.connected && feed.clients, PATIENT).toBe(before + 1);
  return client;
}

function change(count) {
  for (let i = 0; i < count; i++) feed.changed({ before: undefined, after: record, time: 0 });
}

it('sends 100 clients the same numbered batches, each encoded once', async () => {
  const first = await connect();
  const clients = [first];
  for (let i = 1; i < 100; i++) clients.push(await connect());
  const encode = vi.spyOn(server.encoder, 'encode');
  change(3);
  await expect.poll(() => clients.filter(({ changes }) => changes === 3).length, PATIENT).toBe(100);
  expect(encode.mock.calls.filter(([{ data }]) => data[1].changes?.length === 3)).toHaveLength(1);
  expect(first.batches.map(({ seq }) => seq)).toEqual(first.batches.map((_, i) => first.syncs[0].seq + 1 + i));
});

it('leaves out what Bayplan notes of past nodes', async () => {
  const client = await connect();
  feed.changed({ before: undefined, after: { ...record, kind: 'PastNode' }, time: 0 });
  change(1);
  await expect.poll(() => client.batches.length, PATIENT).toBeGreaterThan(0);
  expect(client.changes).toBe(1);
});

it('tells a client that wants no changes only the topics', async () => {
  const client = await connect({ changes: false });
  change(1);
  feed.usage();
  await expect.poll(() => client.batches.flatMap(({ topics }) => topics), PATIENT).toEqual(['objects', 'usage']);
  expect(client.changes).toBe(0);
});

it('replays a short break, and resynchronises after a long one or a restart', async () => {
  const witness = await connect();
  await expect.poll(() => witness.syncs, PATIENT).toHaveLength(1);
  const { epoch, seq } = witness.syncs[0];
  change(5);
  await expect.poll(() => witness.changes, PATIENT).toBe(5);
  const resumed = await connect({ after: { epoch, seq } });
  await expect.poll(() => resumed.changes, PATIENT).toBe(5);
  expect(resumed.syncs).toEqual([]);

  const restarted = await connect({ after: { epoch: 'earlier', seq }, changes: false });
  change(22_000);
  const late = await connect({ after: { epoch, seq }, changes: false });
  await expect
    .poll(() => [restarted, late].map(({ syncs }) => syncs[0]?.reason), PATIENT)
    .toEqual(['missed', 'missed']);
});

it('stops queueing for a client that does not read, and resynchronises it when it does', async () => {
  const client = await connect();
  const { ws } = client.socket.io.engine.transport;
  const { conn } = server.sockets.sockets.get(client.socket.id);
  ws.pause();
  for (let round = 0; round < 50; round++) {
    change(2000);
    await new Promise(setImmediate);
    // 20,000 changes in batches of 500, and a few pings.
    expect(conn.writeBuffer.length).toBeLessThanOrEqual(45);
  }
  ws.resume();
  await expect.poll(() => client.syncs.at(-1).reason, PATIENT).toBe('slow');
  expect(client.changes).toBeLessThan(100_000);

  client.batches.length = 0;
  feed.usage();
  await expect.poll(() => client.batches.some(({ topics }) => topics.includes('usage')), PATIENT).toBe(true);
  expect(client.batches.at(-1).seq).toBeGreaterThan(client.syncs.at(-1).seq);
});
