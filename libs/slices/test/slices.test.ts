import { expect, it, onTestFinished, vi } from 'vitest';
import { forEachInSlices, progressOf, runInBackground, runInSlices, SharedWork, Slices } from '../src';

async function takeSlices(urgency, count, note) {
  const slices = new Slices(urgency);
  for (let i = 0; i < count; i++) {
    await slices.next();
    note();
  }
}

it('gives one slice in a turn of the event loop, however many tasks wait', async () => {
  let [turn, isDone] = [0, false];
  const countTurns = () => void (isDone || (turn++, setImmediate(countTurns)));
  countTurns();
  const turns = [];
  await Promise.all(['asked', 'asked', 'background'].map((urgency) => takeSlices(urgency, 10, () => turns.push(turn))));
  isDone = true;
  expect(new Set(turns).size).toBe(30);
});

it('lets a short answer go first, and does not starve the background beside a long one', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  let order = '';
  const noteAs = (letter) => () => {
    order += letter;
    vi.advanceTimersByTime(10);
  };
  await Promise.all([takeSlices('background', 10, noteAs('b')), takeSlices('asked', 300, noteAs('a'))]);
  expect(order).toMatch(/^a{150,155}(baaa){10}a+$/);
});

it('goes on after one task fails and another is abandoned', async () => {
  function* work(result) {
    yield;
    return result();
  }
  function* endless() {
    for (;;) yield;
  }
  const client = new AbortController();
  const abandoned = runInSlices(endless(), client.signal).catch((error) => error.message);
  await expect(runInSlices(work(() => JSON.parse('')))).rejects.toThrow(SyntaxError);
  client.abort(new Error('gone'));
  expect(await abandoned).toBe('gone');
  expect(await runInBackground(work(() => 7))).toBe(7);
});

it('visits every item once, in order', async () => {
  const items = [...Array(1000).keys()];
  const visited = [];
  await forEachInSlices(items, new Slices('asked'), (item) => visited.push(item));
  expect(visited).toEqual(items);
});

it('shows shared work to each who waits, and stops it only when the last has left', async () => {
  const progress = { doing: 'Counting', done: 0 };
  function* endless() {
    yield progress;
    for (; ; progress.done++) yield;
  }
  const inner = (signal) => new SharedWork((left) => runInSlices(endless(), left)).wait(signal);
  const shared = new SharedWork(inner);
  const [early, late] = [new AbortController(), new AbortController()];
  const first = shared.wait(early.signal);
  await takeSlices('asked', 2, () => {});
  const second = shared.wait(late.signal);
  expect([progressOf(early.signal), progressOf(late.signal)]).toEqual([progress, progress]);

  async function goesOn() {
    const before = progress.done;
    await takeSlices('asked', 3, () => {});
    return progress.done > before;
  }
  early.abort();
  await expect(first).rejects.toThrow('aborted');
  expect(await goesOn()).toBe(true);
  late.abort();
  await expect(second).rejects.toThrow('aborted');
  expect(await goesOn()).toBe(false);
  expect(progressOf(late.signal)).toBeUndefined();
});
