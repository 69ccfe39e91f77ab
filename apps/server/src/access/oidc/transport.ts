import type { CustomFetch } from 'openid-client';
import { UserError } from '@bayplan/common';
import { describeFault, isLoopback, proxyFor, request } from '@bayplan/proxy';

const MAX_ANSWER_MIB = 1;
export const TIMEOUT_SECONDS = 10;

async function readLimited(response: AsyncIterable<Buffer>): Promise<Buffer<ArrayBuffer>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_MIB * 2 ** 20) throw new UserError(`The provider's answer is over ${MAX_ANSWER_MIB} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Node's own `fetch` knows neither proxies nor private authorities. */
export const fetchThrough =
  (proxyUrl: string | undefined, ca: string | undefined): CustomFetch =>
  async (address, { method, headers, body, signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000) }) => {
    const url = new URL(address);
    if (url.protocol !== 'https:' && !isLoopback(url))
      throw new UserError(`The provider names an endpoint at ${url.host} that does not use https.`);
    const proxy = proxyFor(url, proxyUrl);
    try {
      const form = body instanceof URLSearchParams ? body.toString() : '';
      const response = await request(url, proxy, { method, headers, body: form, signal, ca });
      const content = await readLimited(response);
      return new Response(content.length > 0 ? content : null, {
        status: response.statusCode,
        headers: Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]),
      });
    } catch (error) {
      if (error instanceof UserError) throw error;
      const cause = signal.aborted ? `No answer within ${TIMEOUT_SECONDS} s` : describeFault(error);
      throw new UserError(
        `Bayplan cannot reach the provider at ${url.host}${proxy ? ' through the proxy' : ''}. ${cause}.`,
      );
    }
  };
