import compress from '@fastify/compress';
import Fastify from 'fastify';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { ASKS_FOR_PROGRESS, PROGRESS_TYPE, readAnswer } from '@bayplan/api/progress';
import { finish, NotFoundError } from '@bayplan/common';
import { trackProgress } from '@bayplan/slices';
import { jsonInSteps } from '../src/http/json-in-steps';
import { problemFor } from '../src/http/problems';
import { withProgressLines } from '../src/http/progress-stream';
import { COMPRESSION } from '../src/http/compression';

const PROGRESS = { doing: 'Losing', done: 1240, total: 5003, unit: 'losses' };

/** The work ends only once the client has heard of it, so lines that are held back would hang the test. */
async function ask(end: () => object) {
  const server = Fastify({ forceCloseConnections: true });
  onTestFinished(() => server.close());
  await server.register(compress, COMPRESSION);
  let hear;
  const heard = new Promise((resolve) => (hear = resolve));
  server.get('/', async (_request, reply) => {
    const { signal } = new AbortController();
    trackProgress(signal, () => PROGRESS);
    const answer = heard.then(() => end());
    return withProgressLines(answer, { reply, signal }, (error) => problemFor(error, reply, pino({ enabled: false })));
  });
  const response = await fetch(await server.listen({ host: '127.0.0.1', port: 0 }), { headers: ASKS_FOR_PROGRESS });
  expect(response.headers.get('content-encoding')).toBe('gzip');
  const outcome = await readAnswer(response, hear);
  expect(await heard).toEqual(PROGRESS);
  return outcome;
}

const failWith = (error) => () => {
  throw error;
};

it('sends progress at once, and then a large answer whole', async () => {
  const body = { text: 'zoné\n'.repeat(200_000) };
  expect(await ask(() => body)).toEqual({ status: 200, body });
});

it('serialises a long list in steps, to the same bytes', async () => {
  const body = { gone: undefined, 'a"b': null, items: Array.from({ length: 1201 }, (_, é) => ({ é })), notes: [] };
  const json = finish(jsonInSteps(body));
  expect(json.toString()).toBe(JSON.stringify(body));
  expect(await ask(() => json)).toEqual({ status: 200, body });
});

it('keeps the status and words of a late error, and hides those of a fault', async () => {
  expect(await ask(failWith(new NotFoundError('There is no node "a".')))).toEqual({
    status: 404,
    body: { type: 'about:blank', title: 'Not Found', status: 404, detail: 'There is no node "a".' },
  });
  const { status, body } = await ask(failWith(new Error('secret')));
  expect([status, JSON.stringify(body).includes('secret')]).toEqual([500, false]);
});

it.each(['{"progress":null}\n', '{"progress":null}\n{"answer":{"items":['])('takes no answer from %j', async (text) => {
  const response = new Response(text, { headers: { 'content-type': PROGRESS_TYPE } });
  await expect(readAnswer(response, () => {})).rejects.toThrow('ended before the answer');
});
