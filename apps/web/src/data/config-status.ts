import { queryOf, request } from './api';
import { useLoader } from './resource';

export const useConfigStatus = () =>
  useLoader(
    () => queryOf('/config-status', {}),
    // It must not put the page in doubt.
    (url, signal) => request(url, { signal }).catch(() => undefined),
  );
