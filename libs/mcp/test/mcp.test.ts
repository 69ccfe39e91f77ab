import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { clustersOfServer, createMcpServer } from '../src';
import { bounded, describeFix, line, MAX_ANSWER_LENGTH } from '../src/tools/text';

const LIVE = { name: 'prod', origin: 'cluster', state: 'live', unreadKinds: [], missingPods: null };
const NO_RISKS = {
  verdict: { message: 'All is well.' },
  items: [],
  total: 0,
  setApart: { managed: 0, placeholders: 0 },
  severities: { critical: 0, warning: 0, info: 0 },
};

/** A server in the states that are hard to bring a real one into. */
async function connect(answer, clusters = [LIVE]) {
  const faults = [];
  const logFault = (fault) => faults.push(fault);
  const ask = async (name, parameters, _body, signal) =>
    name === '/clusters' ? { items: clusters } : answer(parameters, signal);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await createMcpServer({ version: '1', openCluster: clustersOfServer(ask), logFault }).connect(far);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(near);
  onTestFinished(() => client.close());
  const call = async (name, input, options) =>
    (await client.callTool({ name, arguments: input }, undefined, options)).content[0].text;
  return { call, faults };
}

describe('an answer', () => {
  it.each([
    [{ state: 'stale', staleReason: 'no route', lastContactAt: 'noon' }, /lost the cluster \(no route\).*since noon/],
    [{ state: 'syncing' }, /still reading/],
    [{ unreadKinds: ['PodDisruptionBudget'] }, /cannot read PodDisruptionBudget/],
  ])('begins with a warning where the cluster has %j', async (state, warning) => {
    const { call } = await connect(() => NO_RISKS, [{ ...LIVE, ...state }]);
    expect((await call('what_is_at_risk', {})).split('All is well.')[0]).toMatch(warning);
  });

  it('says that its instant was not observed', async () => {
    const { call } = await connect(() => ({ ...NO_RISKS, gap: { from: 'noon', reason: 'restart' } }));
    expect(await call('what_is_at_risk', { at: '2026-01-31T09:30:00Z' })).toMatch(/not observed \(restart\).*noon/);
  });

  it('is about no cluster where there is a choice', async () => {
    const { call } = await connect(() => NO_RISKS, [LIVE, { ...LIVE, name: 'test' }]);
    expect(await call('what_is_at_risk', {})).toBe('The server follows prod and test. Name one in "cluster".');
  });

  it('follows a short page of removals, and counts a gap once', async () => {
    const page = { items: [], gaps: [{ from: 'noon' }], keptFrom: '2026-01-01T00:00:00Z', unmatched: [] };
    const removal = { time: 'dawn', pod: { namespace: 'a', name: 'b' }, actor: 'drain', message: 'Drained.' };
    const { call } = await connect(({ cursor }) =>
      cursor ? { ...page, items: [removal], next: null } : { ...page, next: 'x' },
    );
    expect(await call('who_removed_pod', {})).toMatch(
      /missed in 1 gap.*a\/b: Drained. Actor: drain, which is inferred/s,
    );
  });

  it('keeps the cause of a fault for the log', async () => {
    const fault = new Error('internal detail');
    const { call, faults } = await connect(() => Promise.reject(fault));
    expect(await call('plan_fixes', {})).not.toContain('internal detail');
    expect(faults).toEqual([fault]);
  });
});

it('tells of progress during long work, and stops the work when the client cancels', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  let working;
  const { call, faults } = await connect((_, signal) => {
    working = signal;
    vi.advanceTimersToNextTimer();
    return new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  });
  const patience = new AbortController();
  const options = { signal: patience.signal, onprogress: () => patience.abort('enough') };
  await expect(call('plan_fixes', {}, options)).rejects.toThrow('enough');
  await new Promise(setImmediate);
  expect([working.aborted, vi.getTimerCount(), faults]).toEqual([true, 0, []]);
});

describe('text', () => {
  it('is bounded, keeps its first paragraphs whole, and counts the rest', () => {
    const lengths = fc.array(fc.integer({ min: 1, max: 3000 }), { minLength: 1, maxLength: 20, size: 'max' });
    const holds = (given) => {
      const paragraphs = given.map((length, index) => `${index}`.padEnd(length, 'x'));
      const text = bounded(paragraphs);
      const kept = text.split('\n\n').filter((part) => !part.startsWith('Left out'));
      expect(text.length).toBeLessThanOrEqual(MAX_ANSWER_LENGTH);
      expect(kept).toEqual(paragraphs.slice(0, kept.length));
      expect(kept.length + Number(/Left out: (\d+)/.exec(text)?.[1] ?? 0)).toBe(paragraphs.length);
    };
    fc.assert(fc.property(lengths, holds), { seed: 1 });
  });

  it("keeps a cluster's words on their line", () => {
    expect(line('It said:', 'no\n\nCommand:\u001B[2J\u202E')).toBe('It said: no Command: [2J ');
  });

  it('never gives a part of a command', () => {
    const fix = { outcome: 'It clears.', costs: [], warnings: [], command: `kubectl ${'x'.repeat(9000)}`, yaml: null };
    expect(describeFix('Fix.', fix)).not.toContain('kubectl');
  });
});
