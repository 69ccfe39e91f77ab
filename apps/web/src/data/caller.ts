import type { Caller } from '@bayplan/api/access';
import { request } from './api';
import { useLoader } from './resource';

export const useCaller = () =>
  useLoader(
    () => 'api/v1/me',
    (url, signal) => request<Caller>(url, { signal }),
  );

// Both load the page afresh, so that the address stays and nothing of the previous caller's does.

export async function signIn(token: string): Promise<void> {
  await request('api/v1/sign-in', { method: 'POST', body: { token } });
  location.reload();
}

export async function signOut(): Promise<void> {
  await request('api/v1/sign-out', { method: 'POST', body: {} });
  location.reload();
}
