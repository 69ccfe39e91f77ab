import type { Namespaces } from '@bayplan/api/namespace-filter';
import { patternsIn } from '@bayplan/api/patterns';
import { compareText, groupBy } from '@bayplan/common';
import { counted, listed } from '@bayplan/format';

export interface Chosen {
  readonly names: string;
  readonly labels: string;
}

export interface Choice {
  readonly type: 'all' | 'name' | 'label';
  readonly value: string;
  readonly hint: string;
}

const ALL: Choice = { type: 'all', value: 'All namespaces', hint: '' };
/** A cluster may have hundreds of labels, and these are what people go by. */
const OWNER_KEYS = /team|owner|tenant|squad|project/i;
/** More would push the names out of sight, and so come after them. */
const MAX_LEADING_LABELS = 6;

const namesOf = ({ names }: Chosen) => patternsIn(names).filter(Boolean);

export function describeChosen(chosen: Chosen): string {
  const names = namesOf(chosen);
  const some = names.length > 2 ? `${names[0]} and ${names.length - 1} more` : names.join(', ');
  return [some, chosen.labels].filter(Boolean).join(' with ') || 'All';
}

export function isChosen(chosen: Chosen, { type, value }: Choice): boolean {
  if (type === 'all') return !chosen.names && !chosen.labels;
  return type === 'label' ? chosen.labels === value : namesOf(chosen).includes(value);
}

/** Names add up. A label takes the place of all else, since people seldom mean only what fits both. */
export function toggled(chosen: Chosen, choice: Choice): Chosen {
  const [{ type, value }, isOn] = [choice, isChosen(chosen, choice)];
  if (type === 'all') return { names: '', labels: '' };
  if (type === 'label') return isOn ? { ...chosen, labels: '' } : { names: '', labels: value };
  const others = namesOf(chosen).filter((name) => name !== value);
  return isOn ? { ...chosen, names: others.join(',') } : { names: [...others, value].join(','), labels: '' };
}

function labelChoices({ items }: Namespaces): Choice[] {
  const borne = items.flatMap(({ name, labels }) => Object.entries(labels).map((label) => [label.join('='), name]));
  return [...groupBy(borne, ([label = '']) => label)]
    .map(([value, own]): Choice => {
      const names = own.map(([, name = '']) => name);
      return { type: 'label', value, hint: names.length > 3 ? counted(names.length, 'namespace') : listed(names) };
    })
    .sort((a, b) => compareText(a.value, b.value));
}

function typedChoice(text: string, { hasLabels }: Namespaces): Choice[] {
  if (/=|\s(in|notin)\b/.test(text)) return hasLabels ? [{ type: 'label', value: text, hint: 'As a selector' }] : [];
  // A namespace that has been deleted still has its history.
  return /^!?[a-z\d*-]+$/i.test(text) ? [{ type: 'name', value: text.toLowerCase(), hint: 'As typed' }] : [];
}

/** What to offer for a text. What is `pinned` comes first. */
export function choicesFor(known: Namespaces, text: string, pinned: Chosen): Choice[] {
  const labels = labelChoices(known);
  const owners = labels.filter(({ value }) => OWNER_KEYS.test(value.slice(0, value.indexOf('='))));
  const names = known.items.map(({ name, workloads }): Choice => ({
    type: 'name',
    value: name,
    hint: counted(workloads, 'workload'),
  }));
  const find = (type: Choice['type'], value: string): Choice =>
    [...names, ...labels].find((one) => one.type === type && one.value === value) ?? { type, value, hint: '' };
  const first = [
    ...(pinned.labels ? [find('label', pinned.labels)] : []),
    ...namesOf(pinned).map((name) => find('name', name)),
  ];
  const fits = ({ value }: Choice) => value.toLowerCase().includes(text.toLowerCase());
  const isExact = ({ value }: Choice) => value === text;
  const sought = [...first, ...names, ...labels].filter(fits);
  const offered = text
    ? [...sought.filter(isExact), ...sought, ...typedChoice(text, known)]
    : [ALL, ...first, ...(owners.length <= MAX_LEADING_LABELS ? owners : []), ...names, ...owners];
  return [...groupBy(offered, ({ type, value }) => `${type} ${value}`).values()].flatMap((alike) => alike.slice(0, 1));
}
