import { subjectOfId } from '@bayplan/analysis/findings';
import type { Question } from '@bayplan/api/questions';
import { ForbiddenError, type NamespaceSet } from '@bayplan/common';

/** What a question is asked with. */
type Input = Readonly<Record<string, unknown>>;

const textsOf = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');

function namespaceOfFinding(id: string): string[] {
  const subject = subjectOfId(id);
  return !subject || subject.type === 'node' ? [] : [(subject.type === 'pod' ? subject : subject.workload).namespace];
}

/** The filters that name one thing. Every question gives them these names. */
const namedByFilters = ({ pod, workload, finding, findings }: Input): string[] => [
  ...textsOf([pod, workload]).map((key) => key.split('/', 1).join()),
  ...[...textsOf(finding), ...textsOf(findings)].flatMap(namespaceOfFinding),
];

export function refuseUnscoped(): never {
  throw new ForbiddenError('This is not open to a caller who may see only some clusters or namespaces.');
}

function namespacesNamed({ scope, matchesPatterns }: Question, input: Input): string[] {
  switch (scope) {
    case 'caller':
    case 'clusters':
    case 'cluster':
      return [];
    case 'namespace':
      return [String(input['namespace'])];
    case 'finding':
      return textsOf(input['id']).flatMap(namespaceOfFinding);
    case 'namespaces':
      return matchesPatterns ? [] : namedByFilters(input);
    case undefined:
      return refuseUnscoped();
  }
}

/** For a limited caller. It looks at no cluster, so its refusal cannot tell what exists. */
export function admit(question: Question, input: Input, visible: NamespaceSet): void {
  if (!namespacesNamed(question, input).every(visible.has))
    throw new ForbiddenError('That is outside the namespaces that you may see.');
}
