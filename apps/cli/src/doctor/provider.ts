import type { Config } from '@bayplan/api/config';
import type { Diagnosis } from '@bayplan/sources/live';

/** Nothing where no OpenID provider is configured. */
export async function checkProvider({ access: { oidc }, publicUrl }: Config): Promise<Diagnosis[]> {
  if (!oidc || !publicUrl) return [];
  const provider = new (await import('@bayplan/server')).Provider(oidc, publicUrl);
  await provider.check();
  const detail = `${oidc.issuer} accepts the client; it must allow the redirect URI ${provider.redirectUri}`;
  return [{ name: 'sign-in', status: 'ok', detail }];
}
