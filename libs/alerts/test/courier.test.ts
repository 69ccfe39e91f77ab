import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Channel, Courier } from '../src';
import { Links } from '../src/links';
import { undetailed } from '../src/alert';
import { FENCE, finding, hook, MemoryStore, START } from './world';

const DELIVERED = { result: 'delivered' };
const failure = (result, extra) => ({ result, error: 'HTTP 503', ...extra });

describe('delivery', () => {
  let store, stop;
  beforeEach(() => {
    vi.useFakeTimers({ now: START });
    [store, stop] = [new MemoryStore(), new AbortController()];
  });
  afterEach(() => {
    stop.abort();
    vi.useRealTimers();
  });

  const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
  const states = () => store.messages.map(({ state }) => state);

  /** Gives its attempts, as in "3 a": the second, and the message. */
  function deliver(receiver, messages, answer, standing = []) {
    const attempts = [];
    const queued = {
      receiver: receiver.name,
      receiverType: receiver.type,
      state: 'queued',
      attempts: 0,
      createdAt: START,
    };
    store.messages.push(...messages.map((message) => ({ ...queued, ...(message.id ? message : { id: message }) })));
    const channel = new Channel(receiver, async (_, { id }) =>
      answer(id, attempts.push(`${(Date.now() - START) / 1000} ${id}`)),
    );
    const links = new Links('https://bayplan.example', 'prod');
    const ignored = { onAttempt() {}, onRecorded() {}, onStoreFault() {} };
    const notification = (time) => ({ type: 'firing', cluster: 'prod', time, alerts: standing, links });
    void new Courier({ channel, store, fence: FENCE, standing: notification, ...ignored }).run(stop.signal);
    return attempts;
  }

  it('tries again after 1 s, doubling to a minute, and keeps the order', async () => {
    const attempts = deliver(hook('ops'), ['a', 'b'], (_, count) => (count < 9 ? failure('retry') : DELIVERED));
    await pass(600);
    expect(attempts).toEqual(['0 a', '1 a', '3 a', '7 a', '15 a', '31 a', '63 a', '123 a', '183 a', '183 b']);
  });

  it('sends to Slack once a second, and waits as long as it asks', async () => {
    const answer = (_, count) => (count === 2 ? failure('retry', { retryAfterMs: 30_000 }) : DELIVERED);
    const attempts = deliver({ name: 'chat', type: 'slack' }, ['a', 'b', 'c'], answer);
    await pass(600);
    expect(attempts).toEqual(['0 a', '1 b', '31 b', '32 c']);
  });

  it('lets no receiver that hangs delay another', async () => {
    deliver(hook('dead'), ['a'], () => new Promise(() => {}));
    const attempts = deliver(hook('ops'), ['b', 'c'], () => DELIVERED);
    await pass(1);
    expect(attempts).toEqual(['0 b', '0 c']);
  });

  it.each([
    ['refused', ['0 a', '0 b']],
    ['retry-briefly', ['0 a', '1 a', '3 a', '7 a', '7 b']],
  ])('goes on past a message that is %s', async (result, expected) => {
    const attempts = deliver(hook('ops'), ['a', 'b'], (id) => (id === 'a' ? failure(result) : DELIVERED));
    await pass(600);
    expect(attempts).toEqual(expected);
    expect(states()).toEqual(['failed', 'delivered']);
  });

  it('gives a message up after a day', async () => {
    deliver(hook('ops'), ['a', 'b'], (id) => (id === 'a' ? failure('retry') : DELIVERED));
    await pass(86_300);
    expect(states()).toEqual(['queued', 'queued']);
    await pass(200);
    expect(states()).toEqual(['failed', 'delivered']);
  });

  it('sends nothing more to a receiver that is gone', async () => {
    const attempts = deliver(hook('ops'), ['a', 'b'], () => failure('gone'));
    await pass(600);
    expect(attempts).toEqual(['0 a']);
    expect(states()).toEqual(['failed', 'failed']);
  });

  it('does not resolve what the receiver never heard', async () => {
    const attempts = deliver(hook('ops'), [{ id: 'a', type: 'resolved', unheard: true }, 'b'], () => DELIVERED);
    await pass(1);
    expect(attempts).toEqual(['0 b']);
  });

  it('does not send again because the database went down during a delivery', async () => {
    const attempts = deliver(hook('ops'), ['a'], () => ((store.down = true), DELIVERED));
    await pass(60);
    store.down = false;
    await pass(60);
    expect(attempts).toEqual(['0 a']);
    expect(states()).toEqual(['delivered']);
  });

  it('tells Alertmanager again every minute, with or without the database', async () => {
    const standing = [{ alertId: 'x', finding: undetailed(finding('web')), firedAt: START }];
    const answer = (_, count) => ((store.down = true), count === 3 ? failure('retry') : DELIVERED);
    const attempts = deliver({ name: 'am', type: 'alertmanager' }, [], answer, standing);
    await pass(200);
    expect(attempts).toEqual(['0 resend', '60 resend', '120 resend', '121 resend', '181 resend']);
  });
});
