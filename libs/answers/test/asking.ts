import { DEFAULT_RULE_SETTINGS } from '@bayplan/analysis/findings';
import { RULES } from '@bayplan/analysis/rules';
import { checkSurvival, judgeWithObjectives } from '@bayplan/analysis/survival';
import { EVERY_NAMESPACE, finish } from '@bayplan/common';
import { DEFAULT_SCHEDULER_CONFIG } from '@bayplan/scheduler';
import { parseInput, VIEW_ANSWERS } from '../src';

/** Answers about a view, as a server would for a caller who sees `visible`. `worked` lists what was not cached. */
export function askerOf(view, { objectives = [], ...more } = {}) {
  const base = { view, rules: RULES, settings: DEFAULT_RULE_SETTINGS, scheduler: DEFAULT_SCHEDULER_CONFIG };
  const judged = finish(judgeWithObjectives(base, objectives));
  const survival = judged.survival ?? finish(checkSurvival(base, [], judged.findings));
  const [results, worked] = [new Map(), []];
  const contextOf = (visible) => ({
    ...base,
    visible,
    time: view.now,
    run: async (work) => finish(work),
    cached({ name, parameters, isSameForAll }, compute) {
      const seen = isSameForAll ? EVERY_NAMESPACE : visible;
      const key = JSON.stringify([name, parameters, seen.key]);
      if (!results.has(key) && worked.push(name)) results.set(key, compute(contextOf(seen)));
      return results.get(key);
    },
    findings: async () => judged.findings,
    survival: async () => survival,
    hasObjectives: objectives.length > 0,
    objectiveSpans: async () => undefined,
    earlier: async () => undefined,
    withDetails: async (findings) => findings,
    usageHistory: async () => undefined,
    ...more,
  });
  const ask = async (name, query = {}, visible = EVERY_NAMESPACE) =>
    VIEW_ANSWERS[name](contextOf(visible), parseInput(name, { path: {}, query }));
  return { ask, worked, contextOf };
}
