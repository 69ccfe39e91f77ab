import { ApiError, queryOf, request, requestQuickly } from './api';
import { useLoader } from './resource';

export const useCaller = () =>
  useLoader(
    () => queryOf('/me', {}),
    (url, signal) => request(url, { signal }),
  );

/** A socket is refused without a reason. If the sign-in has lapsed, this request's 401 brings up the form. */
export const checkSignIn = (): void => void requestQuickly(queryOf('/me', {})).catch(() => undefined);

/** Why the caller may see nothing at all, if that is so. */
export const refusalOfCaller = (): Promise<string | undefined> =>
  requestQuickly(queryOf('/me', {})).then(
    () => undefined,
    (fault: unknown) => (fault instanceof ApiError && fault.status === 403 ? fault.message : undefined),
  );

export const useSignInWays = () =>
  useLoader(
    () => queryOf('/sign-in', {}),
    (url, signal) => requestQuickly(url, { signal }),
    // A failure is told only once, so asking again would take it off the page.
    { isFixed: () => true },
  );

/** The provider's address, with this page as the one to come back to. */
export const returningHere = (url: string): string =>
  `${url}?${new URLSearchParams({ to: `./${location.href.slice(document.baseURI.length)}` })}`;

const PROVIDER_SIGN_OUT = 'bayplan:provider-sign-out';
/** The sign-in page may come up in the moment before the reload, and must leave the address to the next one. */
let isReloading = false;

/** Just after a sign-out, the page that ends the provider's own session. */
export function takeProviderSignOut(): string | null {
  const url = sessionStorage.getItem(PROVIDER_SIGN_OUT);
  if (!isReloading) sessionStorage.removeItem(PROVIDER_SIGN_OUT);
  return url;
}

// Both load the page afresh, so that the address stays and nothing of the previous caller's does.

export async function signIn(token: string): Promise<void> {
  await requestQuickly(queryOf('POST /sign-in', {}), { body: { token } });
  location.reload();
}

export async function signOut(): Promise<void> {
  const { providerUrl } = await requestQuickly(queryOf('POST /sign-out', {}));
  if (providerUrl) sessionStorage.setItem(PROVIDER_SIGN_OUT, providerUrl);
  isReloading = true;
  location.reload();
}
