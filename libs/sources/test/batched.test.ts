import { PassThrough, Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { batched } from '../src/client/batched';

it('gives every byte once, in order, in fewer pieces than arrived', async () => {
  const parts = Array.from({ length: 3000 }, (_, i) => Buffer.alloc(1000, i));
  const pieces = [];
  for await (const piece of batched(Readable.from(parts, { objectMode: false }))) pieces.push(piece);
  expect(Buffer.concat(pieces).equals(Buffer.concat(parts))).toBe(true);
  expect(pieces.length).toBeLessThan(parts.length / 10);
});

it('gives what arrived before a break, and then the break', async () => {
  const stream = new PassThrough();
  const body = batched(stream)[Symbol.asyncIterator]();
  const first = body.next();
  stream.once('data', () => stream.destroy(new Error('reset'))).write('last words');
  expect(String((await first).value)).toBe('last words');
  await expect(body.next()).rejects.toThrow('reset');
});

it('closes the stream when its reader stops early', async () => {
  const stream = new PassThrough();
  stream.write('more to come');
  for await (const piece of batched(stream)) if (piece.length > 0) break;
  expect(stream.destroyed).toBe(true);
});
