import { OTHERS } from '@bayplan/common';

/** Something that can be selected on the map, and has a page of its own. */
export type Subject =
  | { readonly type: 'node'; readonly name: string }
  | { readonly type: 'pod'; readonly namespace: string; readonly name: string }
  | { readonly type: 'workload'; readonly namespace: string; readonly kind: string; readonly name: string }
  | { readonly type: 'finding'; readonly id: string };

export interface PodName {
  readonly namespace: string;
  readonly name: string;
}

export interface WorkloadName extends PodName {
  readonly kind: string;
}

/** Of a pod or a workload, as in `shop/web`. */
export const qualifiedName = ({ namespace, name }: PodName): string => `${namespace}/${name}`;

/** It stands for something of another team, and has no page. */
export const isAnonymous = (subject: object): boolean => 'namespace' in subject && subject.namespace === OTHERS;

export const nodeSubject = (name: string) => ({ type: 'node', name }) as const;

export const podSubject = ({ namespace, name }: PodName) => ({ type: 'pod', namespace, name }) as const;

export const workloadSubject = ({ namespace, kind, name }: WorkloadName) =>
  ({ type: 'workload', namespace, kind, name }) as const;

/** As the API's filters take it. */
export const workloadKeyOf = ({ namespace, kind, name }: WorkloadName): string => `${namespace}/${kind}/${name}`;

export const findingSubject = ({ id }: { id: string }) => ({ type: 'finding', id }) as const;

export function segmentsOf(subject: Subject): string[] {
  switch (subject.type) {
    case 'node':
      return [subject.name];
    case 'pod':
      return [subject.namespace, subject.name];
    case 'workload':
      return [subject.namespace, subject.kind, subject.name];
    case 'finding':
      return [subject.id];
  }
}

/** As in `pod:shop/web-0`. */
export const formatSubject = (subject: Subject): string => `${subject.type}:${segmentsOf(subject).join('/')}`;

export function parseSubject(text: string): Subject | undefined {
  const [, type, rest = ''] = /^(\w+):(.+)$/s.exec(text) ?? [];
  const [namespace, second, ...others] = rest.split('/');
  if (type === 'node') return nodeSubject(rest);
  if (type === 'finding') return findingSubject({ id: rest });
  if (!namespace || !second) return undefined;
  if (type === 'pod' && others.length === 0) return podSubject({ namespace, name: second });
  const name = others.join('/');
  return type === 'workload' && name ? workloadSubject({ namespace, kind: second, name }) : undefined;
}
