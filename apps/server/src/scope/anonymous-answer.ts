import { entryOf, mapInSteps, OTHERS, type NamespaceSet, type Work } from '@bayplan/common';
import { anonymousText, type Strangers } from './anonymous-text';

type Fields = Readonly<Record<string, unknown>>;

/** These hold what the caller wrote, or what is a node's, in forms that may look like NAMESPACE/NAME. */
const VERBATIM = new Set(
  'labels nodeLabels taints groups selector topologyKey suggestedSelectors yaml patches patch location shareableSteps match'.split(
    ' ',
  ),
);

/** All that is told in words of a row about another team. Any other text of it is withheld. */
const HARMLESS = new Set(
  'kind node fromNode toNode outcome code codes type state by severity worstCase qosClass time domain money'.split(' '),
);

const LONG_LIST = 200;

const WITHHELD = 'It belongs to another team.';
const PREEMPTED = 'It is preempted to make room.';
const BUDGET = 'A disruption budget of another team keeps it there.';

/** By a row's `code` or `outcome`. */
const REASONS: Readonly<Record<string, string>> = {
  budget: BUDGET,
  blocked: BUDGET,
  'do-not-disrupt': 'Its team asks that it be left running.',
  'bare-pod': 'It has no controller, so nothing would replace it.',
  'local-storage': 'It would lose its local data.',
  'fits-nowhere': 'It fits on no other node.',
  stranded: 'It does not run again.',
  waiting: 'It is not replaced until the lost node is deleted.',
  unknown: 'Whether it runs could not be checked.',
};

const FOREIGN_FIX = 'It changes what belongs to another team, so it has no command. Ask whoever runs the cluster.';

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);
const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
const namespaceIn = (key: string) => key.split('/', 1).join();

const namesOthers = (command: unknown, visible: NamespaceSet) =>
  [...(textOf(command)?.matchAll(/ -n ([a-z\d-]+) /g) ?? [])].some(([, namespace = '']) => !visible.has(namespace));

/** Copies only what changes, since answers are large and may be shared with other callers. */
function mapFields(fields: Fields, map: (value: unknown, key: string) => unknown): Fields {
  let copy: Record<string, unknown> | undefined;
  for (const key of Object.keys(fields)) {
    const mapped = map(fields[key], key);
    if (mapped !== fields[key]) (copy ??= { ...fields })[key] = mapped;
  }
  return copy ?? fields;
}

/** Makes other teams' objects anonymous in one answer. Each keeps its alias throughout that answer, and in no other. */
export class Anonymiser {
  readonly #aliases = new Map<string, Map<string, string>>();

  constructor(
    private readonly visible: NamespaceSet,
    private readonly strangers: Strangers,
    /** The caller's name. */
    private readonly author: string | null = null,
  ) {}

  of<T>(value: T): T {
    return this.#value(value) as T;
  }

  /** Like `of`, with pauses in the answer's long lists. */
  *inSteps<T extends object>(answer: T): Work<T> {
    const [rest, lists]: [Record<string, unknown>, Record<string, unknown>] = [{ ...answer } as Fields, {}];
    for (const [key, value] of Object.entries(rest)) {
      if (!isList(value) || value.length < LONG_LIST || VERBATIM.has(key)) continue;
      lists[key] = yield* mapInSteps(value, (item) => this.#value(item));
      rest[key] = [];
    }
    return { ...this.of(rest), ...lists } as T;
  }

  #value(value: unknown): unknown {
    if (typeof value === 'string') return anonymousText(value, this.strangers);
    if (!isFields(value)) return value;
    if (!Array.isArray(value)) return this.#object(value);
    const items = value.map((item) => this.#value(item));
    return items.some((item, i) => item !== value[i]) ? items : value;
  }

  #isHidden(namespace: string | undefined): namespace is string {
    return Boolean(namespace) && namespace !== OTHERS && !this.visible.has(namespace ?? '');
  }

  #object(fields: Fields): Fields {
    const { namespace, pod, workload } = fields;
    const homeOf = (part: unknown) =>
      isFields(part) ? textOf(part['namespace']) : textOf(part)?.match(/^([^/]+)\//)?.[1];
    const home = textOf(namespace) ?? homeOf(pod) ?? homeOf(workload);
    if (this.#isHidden(home)) return this.#foreignRow(fields, home);
    return mapFields(this.#withoutForeignCommand(fields), (value, key) => {
      if (VERBATIM.has(key) && !(key === 'groups' && Array.isArray(value) && value.some(isFields))) return value;
      // A command must run as it is, or not at all.
      if (key === 'command') return namesOthers(value, this.visible) ? null : value;
      if (key === 'comment' && fields['createdBy'] === this.author) return value;
      if (key === 'preemption' && isFields(value)) return this.#preemption(value);
      if (key === 'preemptedBy' && isFields(value)) return this.#preemptor(value);
      return this.#value(value);
    });
  }

  #alias(noun: string, key: string): string {
    const known = entryOf(this.#aliases, noun, () => new Map<string, string>());
    return entryOf(known, key, () => `${noun}-${known.size + 1}`);
  }

  #podKey(key: string): string {
    return this.#isHidden(namespaceIn(key)) ? `${OTHERS}/${this.#alias('pod', key)}` : key;
  }

  #foreignRow(row: Fields, home: string): Fields {
    const kind = textOf(row['kind']);
    const noun = 'blockedPods' in row ? 'budget' : kind && kind !== 'Pod' ? 'workload' : 'pod';
    const hasBudget = Array.isArray(row['budgets']) && row['budgets'].length > 0;
    const withheld = hasBudget
      ? BUDGET
      : (REASONS[String(row['code'] ?? row['outcome'])] ?? (row['preempted'] === true ? PREEMPTED : WITHHELD));
    return mapFields(row, (value, key) => {
      if (HARMLESS.has(key) || value === null || value === undefined) return value;
      if (key === 'fix') return null;
      if (isList(value))
        return key === 'budgets'
          ? value.map((name) => this.#alias('budget', `${home}/${String(name)}`))
          : key === 'nodes'
            ? value
            : [];
      if (isFields(value)) return key === 'labels' ? {} : this.#foreignRow(value, home);
      if (typeof value !== 'string') return value;
      if (key === 'namespace') return OTHERS;
      if (key === 'name') return this.#alias(noun, `${home}/${noun === 'workload' ? `${kind}/` : ''}${value}`);
      return key === 'pod' ? this.#podKey(value) : withheld;
    });
  }

  #preemption(preemption: Fields): Fields {
    const { victims, victimUids } = preemption as { victims: string[]; victimUids: string[] };
    return {
      ...preemption,
      victims: victims.map((key) => this.#podKey(key)),
      victimUids: victimUids.map((uid, i) => (this.#isHidden(namespaceIn(victims[i] ?? '')) ? '' : uid)),
    };
  }

  /** Its message is about the caller's own pod. */
  #preemptor({ pod, uid, message }: Fields): Fields {
    const shown = typeof pod === 'string' ? this.#podKey(pod) : null;
    return { pod: shown, uid: shown === pod ? uid : null, message: this.#value(message) };
  }

  #withoutForeignCommand(fix: Fields): Fields {
    const { command, warnings, action } = fix;
    if (!isList(warnings) || !namesOthers(command, this.visible)) return fix;

    return { ...fix, action: action && 'manual', command: null, warnings: [FOREIGN_FIX, ...warnings] };
  }
}
