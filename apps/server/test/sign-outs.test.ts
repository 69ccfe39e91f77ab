import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { onBothDatabases } from '../../../libs/history/test/databases';
import { MAX_SIGN_OUTS_PER_OWNER, SignOuts } from '../src/access/sign-outs';
import { SIGN_IN_MS } from '../src/access/tokens';

const session = (id, signedInAt = Date.now()) => ({
  id,
  ownerId: id.split('.')[0],
  signedInAt,
  expiresAt: signedInAt + SIGN_IN_MS,
});
const earlier = (id) => session(id, Date.now() - 60_000);

/** What one process knows. */
async function start(database) {
  const histories = { database, all: database ? [{ cluster: { source: { origin: 'cluster' } } }] : [] };
  const signOuts = new SignOuts(histories, { config: { access: { tokens: [{}] } }, log: pino({ level: 'silent' }) });
  onTestFinished(() => signOuts.beforeApplicationShutdown());
  await signOuts.start();
  return signOuts;
}

onBothDatabases('a sign-out', (database) => {
  it('outlasts a restart, and ends no other sign-in', async () => {
    const [ended, other] = [earlier('a.1'), earlier('a.2')];
    await (await start(database())).add(ended);
    const restarted = await start(database());
    expect([restarted.hasEnded(ended), restarted.hasEnded(other)]).toEqual([true, false]);
  });

  it('holds while the database is down, and is stored when it is back', async () => {
    let isDown = true;
    const call =
      (method) =>
      (...args) =>
        isDown ? Promise.reject(new Error('down')) : database().signOuts[method](...args);
    const signOuts = await start({ signOuts: { add: call('add'), list: call('list') } });
    const [old, kept, ended] = [earlier('b.1'), session('b.2'), session('b.3')];
    await signOuts.add(ended);
    // Nothing says that the old one was not signed out.
    expect([old, kept, ended].map((each) => signOuts.hasEnded(each))).toEqual([true, false, true]);
    isDown = false;
    await vi.waitFor(() => expect(signOuts.hasEnded(old)).toBe(false), 30_000);
    expect((await start(database())).hasEnded(ended)).toBe(true);
  });
});

it("ends all of a token's sign-ins at once where it has had too many sign-outs", async () => {
  const signOuts = await start(undefined);
  const [sibling, stranger] = [session('a.last'), session('b.1')];
  for (let i = 0; i < MAX_SIGN_OUTS_PER_OWNER; i++) await signOuts.add(session(`a.${i}`));
  expect(signOuts.hasEnded(sibling)).toBe(false);
  await signOuts.add(session('a.more'));
  const later = session('a.later', Date.now() + 1);
  expect([sibling, stranger, later].map((each) => signOuts.hasEnded(each))).toEqual([true, false, false]);
});
