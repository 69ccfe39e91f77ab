import { workloadKey } from '@bayplan/cluster';
import { groupBy } from '@bayplan/common';
import { agree, counted } from '@bayplan/format';
import { editOfType, isPatch, yamlOf } from '../edits';
import type { Step } from './progress';

const objectOf = ({ subject, success: { change } }: Step) =>
  editOfType(change, 'loosen-budget')?.budget ?? workloadKey(subject.workload);

/** One YAML document for each object that the plan changes, with all its steps' changes. No name is in a comment. */
export function patchesOf(steps: readonly Step[]): string {
  const patching = steps.filter(({ success }) => isPatch(success.change));
  const documents = [...groupBy(patching, objectOf).values()].flatMap((own) => {
    const [first, last] = [own[0], own.at(-1)];
    const change = first && last && { ...last.success.change, before: first.success.change.before };
    const yaml = change && yamlOf(first.subject, change, { forKustomize: true });
    const numbers = own.map((step) => steps.indexOf(step) + 1);
    return yaml ? `---\n# ${agree(numbers.length, 'Step', 'Steps')} ${numbers.join(' and ')}\n${yaml}` : [];
  });
  const others = steps.length - patching.length;
  const notes = [
    documents.length === 0 && 'The plan has no patches.',
    documents.length > 1 && 'These were checked in this order, each once the rollout before it had finished.',
    others > 0 &&
      `${counted(others, 'step')} of the plan only ${agree(others, 'replaces', 'replace')} pods. For a plan without such steps, ask for only patches.`,
  ];
  return [...notes.flatMap((note) => (note ? `# ${note}\n` : [])), ...documents].join('');
}
