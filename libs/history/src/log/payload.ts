import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { Prisma } from '../generated/prisma/client';

/** Brotli of the JSON that `codec.ts` writes. */
export const FORMAT = 1;

export interface StoredPayload {
  readonly format: number;
  readonly base64: string;
}

/** Selects a StoredPayload. The embedded database's adapter parses `bytea` a byte at a time. */
export const PAYLOAD_COLUMNS = Prisma.sql`format, encode(payload, 'base64') AS base64`;

export const compress = (text: string): Uint8Array<ArrayBuffer> =>
  new Uint8Array(brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } }));

export function decompress({ format, base64 }: StoredPayload): string {
  if (format !== FORMAT) throw new Error(`The history holds data of format ${format}, which needs a newer Bayplan.`);
  return brotliDecompressSync(Buffer.from(base64, 'base64')).toString();
}
