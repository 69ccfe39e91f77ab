import { dirname, resolve } from 'node:path';
import type { Config } from '@bayplan/api/config';

/** A path starts from the configuration's own folder. */
export function withOidcFilesLocated(config: Config, file = '.'): Config {
  const { oidc } = config.access;
  if (!oidc) return config;
  const [clientSecretFile, caFile] = [oidc.clientSecretFile, oidc.caFile].map(
    (path) => path && resolve(dirname(file), path),
  );
  return { ...config, access: { ...config.access, oidc: { ...oidc, clientSecretFile, caFile } } };
}
