import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../../../test/support/scratch';
import { ConfigWatch } from '../src/config-watch';

// The test decides when each poll happens.
const polls = vi.hoisted(() => ({ next: undefined }));
vi.mock('@bayplan/slices', () => ({
  pause: (_, signal) =>
    new Promise((resolve) => {
      polls.next = resolve;
      signal.addEventListener('abort', resolve);
    }),
}));

const sockets = (count) => `limits:\n  sockets: ${count}\n`;

function newFile(text = sockets(1)) {
  const file = join(scratch(), 'config.yaml');
  writeFileSync(file, text);
  return file;
}

async function watching(file, beforeFollowing = () => {}) {
  const [watch, heard, stop] = [await ConfigWatch.open(file), [], new AbortController()];
  onTestFinished(() => stop.abort());
  beforeFollowing();
  const listener = { apply: ({ limits }) => heard.push(limits.sockets), refuse: (fault) => heard.push(fault) };
  async function step(action) {
    const { next } = polls;
    polls.next = undefined;
    action(next);
    await vi.waitUntil(() => polls.next, { interval: 1 });
  }
  await step(() => void watch.follow(listener, stop.signal));
  async function poll(times = 10) {
    for (let i = 0; i < times; i++) await step((next) => next());
  }
  return { heard, poll, hangUp: () => step(() => watch.reloadNow()) };
}

it("follows the swap of a mounted ConfigMap's folder", async () => {
  const folder = scratch();
  function mount(count) {
    mkdirSync(join(folder, `..${count}`));
    writeFileSync(join(folder, `..${count}/config.yaml`), sockets(count));
    symlinkSync(`..${count}`, join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
    rmSync(join(folder, `..${count - 1}`), { recursive: true, force: true });
  }
  mount(1);
  symlinkSync('..data/config.yaml', join(folder, 'config.yaml'));
  const { heard, poll } = await watching(join(folder, 'config.yaml'));
  for (const count of [2, 3]) {
    mount(count);
    await poll();
  }
  expect(heard).toEqual([2, 3]);
});

it('passes over a file that is briefly missing, empty or cut short', async () => {
  const file = newFile();
  const { heard, poll } = await watching(file);
  renameSync(file, `${file}~`);
  await poll(4);
  for (const text of ['', 'limits:\n', sockets(2).trim(), sockets(25)]) {
    writeFileSync(file, text);
    await poll(4);
  }
  expect(heard).toEqual([]);
  await poll();
  expect(heard).toEqual([25]);
});

it('refuses once a file that stays missing, empty or wrong, and takes the old one back', async () => {
  const file = newFile();
  const { heard, poll } = await watching(file);
  const original = readFileSync(file);
  rmSync(file);
  await poll();
  for (const text of ['# nothing\n', sockets('s3cret'), original, '{}']) {
    writeFileSync(file, text);
    await poll();
  }
  expect(heard).toEqual([
    `Cannot read the configuration ${file}: there is no such file`,
    `${file}:1: The file is empty. To take every setting out, write {} in it.`,
    expect.stringContaining(`${file}:2: limits.sockets: `),
    1,
    500,
  ]);
  expect(heard.join()).not.toContain('s3cret');
});

it('reads at once when asked, even a file that has been empty from the start', async () => {
  const file = newFile('');
  const { heard, poll, hangUp } = await watching(file);
  await hangUp();
  writeFileSync(file, sockets(2));
  await hangUp();
  expect(heard).toEqual([500, 2]);
  await poll();
  expect(heard).toEqual([500, 2]);
});

it('finds a change that was made during the start', async () => {
  const file = newFile();
  const { heard, poll } = await watching(file, () => writeFileSync(file, sockets(2)));
  await poll();
  expect(heard).toEqual([2]);
});
