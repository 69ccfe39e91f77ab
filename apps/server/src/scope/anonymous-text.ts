import { capitalised, counted, listed } from '@bayplan/format';

// Sentences are worded once for everybody, and name what is in another namespace as NAMESPACE/NAME.

/** Tells other teams' names from any other text. */
export interface Strangers {
  readonly hasNamespace: (name: string) => boolean;
  /** Of NAMESPACE/NAME or NAMESPACE/KIND/NAME. Undefined where it names nothing of another team. */
  readonly kindOf: (key: string) => string | undefined;
}

/** A name that begins a sentence may have been given a capital. */
const KEY = /(?<![\w./@~-])[A-Za-z\d][a-z\d-]{0,62}\/[^\s,;()"'`{}[\]]*[^\s,;()"'`{}[\].:]/g;
const NAMESPACE_LIST = /\bthe namespaces? ((?:[a-z\d-]+, )*[a-z\d-]+(?: and [\d,]+ more| and [a-z\d-]+)?)/g;

/** Holds a name's place, around its kind, until the words beside it have been seen. */
const MARK = '\uE000';
const ONE = `"?${MARK}\\w+${MARK}"?`;
const NOUN = String.raw`[Pp]ods?|workloads?|(?:disruption )?budgets?|(?<=\b[Tt]he )[A-Z][A-Za-z]+`;
const RUN = new RegExp(
  String.raw`(?:\b(?:[Tt]he )?(${NOUN}) (of )?)?(${ONE}(?:(?:, | and )${ONE})*)(?: and ([\d,]+) more)?`,
  'g',
);

export const keysIn = (text: string): Set<string> => new Set(text.match(KEY));

function describeRun(whole: string, noun: string | undefined, of: string | undefined, run: string, more = '0') {
  const kinds = run.split(MARK).filter((_, i) => i % 2 === 1);
  const count = kinds.length + Number(more.replaceAll(',', ''));
  if (of) return whole.slice(0, whole.indexOf(of) + of.length) + (count > 1 ? 'other teams' : 'another team');
  const kind = noun?.replace(/s$/, '').replace('Pod', (word) => (noun.length > 4 ? word : 'pod')) ?? kinds[0] ?? 'pod';
  return count > 1 ? `${counted(count, kind)} of other teams` : `a ${kind} of another team`;
}

function withoutKeys(text: string, strangers: Strangers): string {
  const marked = text.replaceAll(KEY, (key) => {
    const kind = strangers.kindOf(key.charAt(0).toLowerCase() + key.slice(1));
    return kind ? MARK + kind + MARK : key;
  });
  if (marked === text) return text;
  const replace = (whole: string, noun: string, of: string, run: string, more: string, at: number) => {
    const phrase = describeRun(whole, noun, of, run, more);
    return !of && /(?:^|[.!?] )$/.test(marked.slice(Math.max(0, at - 2), at)) ? capitalised(phrase) : phrase;
  };
  return marked
    .replaceAll(RUN, replace)
    .replaceAll(/ \((?:a|[\d,]+) pods? (of (?:another team|other teams))\)/g, ', $1');
}

function withoutNamespaces(text: string, strangers: Strangers): string {
  return text.replaceAll(NAMESPACE_LIST, (whole, list: string) => {
    const names = list.replace(/ and [\d,]+ more$/, '').split(/, | and /);
    const own = names.filter((name) => !strangers.hasNamespace(name));
    if (own.length === names.length) return whole;
    return own.length > 0 ? `the namespaces ${listed([...own, 'others'], Infinity)}` : 'other namespaces';
  });
}

/** "It would preempt batch/a and batch/b" becomes "It would preempt 2 pods of other teams". */
export function anonymousText(text: string, strangers: Strangers): string {
  const keyless = text.includes('/') ? withoutKeys(text, strangers) : text;
  return keyless.includes('the namespace') ? withoutNamespaces(keyless, strangers) : keyless;
}
