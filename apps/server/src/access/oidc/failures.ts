import {
  AuthorizationResponseError,
  ClientError,
  ResponseBodyError,
  WWWAuthenticateChallengeError,
} from 'openid-client';
import { UserError } from '@bayplan/common';
import { describeStatus } from '@bayplan/proxy';

const MAX_QUOTED_CHARACTERS = 200;

const WRONG_CLIENT =
  'The provider does not accept the client (invalid_client). Check access.oidc.clientId and its secret.';

const quoted = (text: string) => text.replaceAll(/[^\x20-\x7E]+/g, ' ').slice(0, MAX_QUOTED_CHARACTERS);

function describeAnswer({ cause, message }: ClientError): string {
  if (cause instanceof Response) {
    const answer = cause.ok ? 'something other than JSON' : describeStatus(cause.status);
    return `The provider answered with ${answer}. Check access.oidc.issuer.`;
  }
  if (cause instanceof Object && 'expected' in cause && 'body' in cause) {
    const { issuer } = cause.body as { issuer: string };
    return `The provider calls itself "${quoted(issuer)}". Give exactly that as access.oidc.issuer.`;
  }
  return `The provider's answer was not accepted: ${cause instanceof ClientError || !(cause instanceof Error) ? message : cause.message}.`;
}

/**
 * Why a sign-in failed, for the person and the log. The errors of openid-client hold whole answers, with tokens, and
 * the token endpoint's own words may quote the secret, so neither goes any further.
 */
export function describeFailure(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (error instanceof ClientError)
    return error.cause instanceof UserError ? error.cause.message : describeAnswer(error);
  if (error instanceof AuthorizationResponseError) {
    const reason = [error.error, error.error_description].filter(Boolean).join(': ');
    return `The provider did not sign you in (${quoted(reason)}).`;
  }
  if (error instanceof ResponseBodyError || error instanceof WWWAuthenticateChallengeError) {
    const code = error instanceof ResponseBodyError ? error.error : error.cause[0]?.parameters.error;
    if (code === 'invalid_client') return WRONG_CLIENT;
    if (code === 'invalid_grant') return 'That sign-in was used already, or took too long. Try again.';
    return `The provider refused Bayplan's request (${code && /^[a-z_]{1,40}$/.test(code) ? code : describeStatus(error.status)}).`;
  }
  throw error;
}
