import { constants } from 'node:zlib';
import type { FastifyCompressOptions } from '@fastify/compress';
import { PROGRESS_TYPE } from '@bayplan/api/progress';

export const COMPRESSION: FastifyCompressOptions = {
  encodings: ['gzip'],
  threshold: 8192,
  // On JSON, higher levels take several times as long and save little more.
  // Flushing lets each line of progress through at once. Any other answer is written in one piece.
  zlibOptions: { level: 3, flush: constants.Z_SYNC_FLUSH },
  customTypes: (type) => type.startsWith(PROGRESS_TYPE) || type.includes('+json'),
  // Never on the event loop.
  syncThreshold: 0,
  globalDecompression: false,
};
