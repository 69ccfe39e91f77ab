import { io } from 'socket.io-client';
import { expect, it, onTestFinished } from 'vitest';
import { bayplanJson, BayplanServer, ControlPlane, Postgres } from './support';
import { signInThrough, startIdentityProvider } from './support/identity-provider';
import { needs } from './support/needs';

const post = (server, route, headers, body = {}) =>
  fetch(`${server.url}/api/v1/${route}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
const statusOf = async (server, cookie) => (await fetch(`${server.url}/api/v1/me`, { headers: { cookie } })).status;

needs('kube-apiserver', 'postgres')('signing out', () => {
  it('ends every copy of the cookie, with its sockets, in every process', async () => {
    const [plane, postgres] = await Promise.all([ControlPlane.start(), Postgres.start()]);
    onTestFinished(async () => void (await Promise.all([plane.stop(), postgres.stop()])));
    const { token, name, hash } = await bayplanJson(['token', 'on-call']);
    const publicUrl = 'https://ops.example/bayplan';
    const provider = await startIdentityProvider({ publicUrl, accounts: { developer: {} } });
    onTestFinished(() => provider.stop());
    const start = async () => {
      const server = await BayplanServer.start({
        kubeconfig: plane.kubeconfig,
        databaseUrl: postgres.url(),
        config: { publicUrl, access: { tokens: [{ name, hash }], oidc: provider.config, groups: [{ name: '*' }] } },
        headers: { authorization: `Bearer ${token}` },
      });
      onTestFinished(async () => void (await server.kill()));
      return server;
    };
    const first = await start();
    const signIn = async () => (await post(first, 'sign-in', {}, { token })).headers.get('set-cookie').split(';')[0];
    const byToken = [await signIn(), await signIn()];
    const second = await start();
    const auth = { cluster: (await second.cluster()).name };
    const person = () => signInThrough(provider, 'developer', first.url, second.url);
    for (const [cookie, other] of [byToken, [await person(), await person()]]) {
      const socket = io(second.url, {
        path: '/api/v1/feed',
        auth,
        extraHeaders: { cookie },
        reconnection: false,
        forceNew: true,
      });
      onTestFinished(() => void socket.close());
      await expect.poll(() => socket.connected).toBe(true);

      await post(first, 'sign-out', { cookie });
      expect([await statusOf(first, cookie), await statusOf(first, `${cookie}=`)]).toEqual([401, 401]);
      await expect.poll(() => socket.connected).toBe(false);
      expect([await statusOf(second, cookie), await statusOf(second, other)]).toEqual([401, 200]);
    }
  });
});
