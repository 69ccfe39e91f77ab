import { readFileSync } from 'node:fs';
import { pino } from 'pino';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { RULE_NAMES, RULES } from '@bayplan/analysis/rules';
import { RULE_NAMES as CONFIGURABLE_RULES } from '@bayplan/api/findings';
import { deployed, node, pod, recordOf, viewOf } from '@bayplan/cluster/testing';
import { finish } from '@bayplan/common';
import { FindingDetails } from '../src/findings/finding-details';
import { INDEX_PAGE, renderRulePage } from '../src/findings/rule-pages';
import { PacedTask } from '../src/tasks/paced-task';

describe('the rules', () => {
  it('are those that the configuration knows', () => {
    expect(RULE_NAMES.toSorted()).toEqual(CONFIGURABLE_RULES.toSorted());
  });

  it.each(RULE_NAMES)('include %s, which has a page in the index', async (rule) => {
    expect(await renderRulePage(rule)).toMatch(/<h1>.+<h2>Causes<\/h2>.+<h2>Fixes<\/h2>/s);
    expect(await renderRulePage(INDEX_PAGE)).toContain(`href="rules/${rule}"`);
  });

  it('have each of their causes documented', async () => {
    const [union] = /type CauseCode =[^;]+/.exec(readFileSync('libs/analysis/src/findings/finding.ts', 'utf8'));
    const documented = [...(await renderRulePage('causes')).matchAll(/<td><code>([\w-]+)<\/code><\/td>/g)];
    expect(documented.map(([, code]) => code).sort()).toEqual(union.match(/(?<=')[\w-]+(?=')/g).sort());
  });

  it('have no page under any other name', async () => {
    expect(await renderRulePage('../configuration')).toBeUndefined();
  });
});

describe('on a fake clock', () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  it('a paced task serves many requests at once, and rests in proportion to its work', async () => {
    const starts = [];
    const task = new PacedTask(
      () => new Promise((resolve) => (starts.push(performance.now()), setTimeout(resolve, 100))),
      { minPauseMs: 10, maxPauseMs: 1000, pauseFactor: 4 },
    );
    const start = performance.now();
    for (let i = 0; i < 5; i++) task.request();
    await vi.advanceTimersByTimeAsync(50);
    task.request();
    await vi.advanceTimersByTimeAsync(5000);
    // It has rested enough by now.
    task.request();
    await vi.advanceTimersByTimeAsync(5000);
    expect(starts.map((time) => time - start)).toEqual([10, 510, 5060]);
  });

  it('a paced task may put off some rests, and has them later', async () => {
    const [starts, start] = [[], performance.now()];
    const task = new PacedTask(
      () => new Promise((resolve) => (starts.push(performance.now() - start), setTimeout(resolve, 100))),
      { minPauseMs: 10, maxPauseMs: 1000, pauseFactor: 4, restsOwed: 2 },
    );
    for (let i = 0; i < 160; i++) {
      task.request();
      await vi.advanceTimersByTimeAsync(10);
    }
    expect(starts).toEqual([10, 120, 230, 710, 1210]);
  });

  describe('details', () => {
    const ID = 'node-colocation:shop:Deployment:app';
    let view, details, past;
    const context = () => ({
      view: view.fork(),
      past,
      rules: RULES,
      settings: DEFAULT_RULE_SETTINGS,
      at: Date.now(),
      run: async (work) => finish(work),
    });
    beforeEach(() => {
      view = viewOf(node('a'), node('b'), deployed('app', ['a', 'a']));
      details = new FindingDetails(pino({ enabled: false }));
      const then = viewOf(node('a'), deployed('app', ['a']));
      past = {
        movesOf: vi.fn<() => Promise<[]>>(async () => []),
        bindingOf: async (bound) => ({ seq: 1, pod: bound }),
        podChanges: async () => [],
        before: async () => then,
      };
    });

    it('are kept while nothing changes, and only briefly after anything does', async () => {
      const first = await details.recent(ID, context());
      vi.advanceTimersByTime(5000);
      expect(await details.recent(ID, context())).toBe(first);
      view.put(recordOf(pod('bystander', { nodeName: 'b' })));
      expect(await details.recent(ID, context())).not.toBe(first);
      expect(past.movesOf).toHaveBeenCalledTimes(1);
    });

    it('outlast changes that are not near the workload', async () => {
      const first = await details.recent(ID, context());
      view.put(recordOf(pod('unplaced', { namespace: 'other' })));
      vi.advanceTimersByTime(5000);
      expect(await details.recent(ID, context())).toBe(first);
      vi.advanceTimersByTime(30_000);
      expect(await details.recent(ID, context())).not.toBe(first);
    });

    it('are replayed as soon as the history has the binding', async () => {
      vi.spyOn(past, 'before').mockResolvedValueOnce(undefined);
      expect((await details.fresh(ID, context())).message).not.toContain('b did not exist');
      expect((await details.fresh(ID, context())).message).toContain('b did not exist');
    });

    it('are worked out once for all who ask meanwhile, however long that takes', async () => {
      const first = details.recent(ID, context());
      view.put(recordOf(pod('bystander', { nodeName: 'b' })));
      vi.advanceTimersByTime(5000);
      expect(await details.recent(ID, context())).toBe(await first);
    });

    it('replay the past again when another node becomes eligible, and not when any other joins', async () => {
      await details.fresh(ID, context());
      view.put(recordOf(node('c', { unschedulable: true })));
      await details.fresh(ID, context());
      expect(past.movesOf).toHaveBeenCalledTimes(1);
      view.put(recordOf(node('c')));
      await details.fresh(ID, context());
      expect(past.movesOf).toHaveBeenCalledTimes(2);
    });

    it('are not given for a finding that has ceased to hold', async () => {
      await details.recent(ID, context());
      view.remove({ kind: 'Pod', namespace: 'shop', name: 'app-abc12-0' });
      expect(await details.fresh(ID, context())).toBeUndefined();
      expect(await details.recent(ID, context())).toBeUndefined();
    });

    it('come from the objects while the history is down, and from the history again afterwards', async () => {
      past.movesOf.mockRejectedValueOnce(new Error('connection refused'));
      expect((await details.fresh(ID, context())).causes).toMatchObject([{ code: 'no-spread-rule' }]);
      await details.fresh(ID, context());
      expect(past.movesOf).toHaveBeenCalledTimes(2);
    });
  });
});
