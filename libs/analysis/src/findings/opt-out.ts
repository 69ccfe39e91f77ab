import { ANNOTATIONS, labelOf, type Metadata } from '@bayplan/cluster';

/** The rules that the annotation on any of these objects names, in a list with commas; "true" names all. */
export function optOutsOf(records: readonly (Pick<Metadata, 'annotations'> | undefined)[]): (rule: string) => boolean {
  const names: string[] = [];
  for (const record of records) {
    const list = labelOf(record?.annotations, ANNOTATIONS.ignore);
    if (list) for (const name of list.split(/[\s,]+/)) names.push(name);
  }
  return (rule) => names.length > 0 && (names.includes('true') || names.includes(rule));
}
