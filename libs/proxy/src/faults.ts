import http from 'node:http';

const NETWORK_FAULTS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'The connection was refused',
  ECONNRESET: 'The connection was dropped',
  ENOTFOUND: 'The host name is not known',
  EAI_AGAIN: 'The host name could not be looked up',
  ETIMEDOUT: 'The connection timed out',
  EPROTO: 'The TLS handshake failed',
};

export const describeStatus = (status: number): string => `HTTP ${status} ${http.STATUS_CODES[status] ?? ''}`.trim();

/** From codes alone: the messages of Node.js may quote the URL, which can be a secret. */
export function describeFault(error: unknown): string {
  // This is all that the tunnelling agent says of a refused CONNECT.
  const [, status] = /^Bad response: (\d{3})$/.exec(error instanceof Error ? error.message : '') ?? [];
  if (status) return describeStatus(Number(status));
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  if (!/^[A-Z_]+$/.test(code)) return 'The request failed';
  const isCertificate = /CERT|UNABLE_TO_VERIFY/.test(code);
  return `${NETWORK_FAULTS[code] ?? (isCertificate ? 'The certificate was not accepted' : 'The request failed')} (${code})`;
}
