import { ANNOTATIONS, labelOf, type Metadata } from '@bayplan/cluster';

/** The rules that the annotation on any of these objects names, in a list with commas; "true" names all. */
export function optOutsOf(records: readonly (Metadata | undefined)[]): (rule: string) => boolean {
  const names = records.flatMap((record) => labelOf(record?.annotations, ANNOTATIONS.ignore)?.split(/[\s,]+/) ?? []);
  return (rule) => names.includes('true') || names.includes(rule);
}
