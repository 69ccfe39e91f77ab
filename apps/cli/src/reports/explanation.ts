import type { ExplainedNode, Explanation } from '@bayplan/api/explanation';
import { sumOf } from '@bayplan/common';
import { counted, listed, shortenerOf, shortNodeName } from '@bayplan/format';
import type { ScoreName } from '@bayplan/scheduler';
import { table } from '../output/table';
import { heading, styled, wrapped } from '../output/terminal';
import { renderFix } from './fix';

type Sections = (string | undefined)[];

const MAX_SCORED = 15;
const MAX_REFUSED = 15;
const MAX_PENDING = 20;

const SCORE_TITLES: Readonly<Record<ScoreName, string>> = {
  TaintToleration: 'TAINTS',
  NodeAffinity: 'NODE-AFF',
  InterPodAffinity: 'POD-AFF',
  PodTopologySpread: 'SPREAD',
  NodeResourcesFit: 'FIT',
  NodeResourcesBalancedAllocation: 'BALANCE',
  ImageLocality: 'IMAGE',
};

const bullet = (text: string) => wrapped(text, '    ', '  - ');

const section = (title: string, lines: readonly string[]) =>
  lines.length > 0 ? [heading(title), ...lines].join('\n') : undefined;

const more = (hidden: number, noun: string) =>
  hidden > 0 ? [`… and ${counted(hidden, `more ${noun}`)}. -o json has all.`] : [];

function renderTop(explanation: Explanation, others: readonly string[] = []): string {
  const { pod, status, node, boundAt, basis, summary, agreement, preemptedBy } = explanation;
  const binding = node ? `bound to ${node}${boundAt ? ` at ${boundAt.replace(/\.\d+Z$/, 'Z')}` : ''}` : undefined;
  const state = status === 'deleted' && binding ? `deleted; it was ${binding}` : (binding ?? status);
  const basisNote =
    basis === 'recorded'
      ? 'The nodes below are as they were when the scheduler decided.'
      : node && 'The nodes below are as they are now, without this pod, not as they were at the binding.';
  return [
    `${heading(pod)}  ${styled('dim', state)}`,
    others.length > 0 && wrapped(`The same holds for ${listed(others)}.`),
    preemptedBy && styled('yellow', wrapped(preemptedBy.message)),
    wrapped(summary),
    agreement && agreement.outcome !== 'agrees' && styled('yellow', wrapped(agreement.message, '  ', '! ')),
    basisNote && styled('dim', wrapped(basisNote)),
  ]
    .filter(Boolean)
    .join('\n');
}

function renderScores({ nodes, node: home, best, basis }: Explanation): string | undefined {
  const ranked = nodes.filter(({ feasible }) => feasible).sort((a, b) => b.total - a.total);
  if (ranked.length < 2) return undefined;
  const rows = ranked.filter(({ name }, rank) => rank < MAX_SCORED || name === home);
  const note = ({ name }: ExplainedNode) =>
    [best.includes(name) && 'best', name === home && (basis === 'recorded' ? 'chosen' : 'its node')]
      .filter(Boolean)
      .join(', ');
  const short = shortenerOf(nodes.map(({ name }) => name));
  const body = table(rows, [
    { title: 'NODE', cell: ({ name }) => short(name) },
    { title: 'TOTAL', right: true, cell: ({ total }) => total },
    ...Object.entries(SCORE_TITLES).map(([plugin, title]) => ({
      title,
      right: true,
      // A plugin that scores every node 0 takes up room and says nothing.
      cell: ({ scores }: ExplainedNode) => (rows.some((row) => row.scores[plugin]) ? scores[plugin] : undefined),
    })),
    { title: '', cell: note },
  ]);
  return section('Scores', [body, ...more(ranked.length - rows.length, 'feasible node')]);
}

/** The end of a refusal for want of room, which is the same on every node. */
const WISH = /, and the pod asks for (.+)$/;

/** A row for each refusal, and what the pod asks for once above them. */
function refusalTable(nodes: readonly ExplainedNode[], short: (name: string) => string): string[] {
  if (nodes.length === 0) return [];
  const rows = nodes.flatMap(({ name, refusals }) =>
    refusals.map(({ message }, index) => ({ name: index === 0 ? short(name) : '', message })),
  );
  const wishes = [...new Set(rows.flatMap(({ message }) => WISH.exec(message)?.[1] ?? []))];
  const body = table(rows, [
    { title: 'NODE', cell: ({ name }) => name },
    { title: 'WHY', cell: ({ message }) => message.replace(WISH, '') },
  ]);
  return wishes.length > 0 ? [wrapped(`The pod asks for ${listed(wishes, Infinity)}.`), body] : [body];
}

function renderRefused({ nodes, nearestMisses, node: home }: Explanation, withRest: boolean): Sections {
  const refused = nodes.filter(({ feasible }) => !feasible);
  const nearest = nearestMisses.flatMap((name) => refused.filter((node) => node.name === name));
  const rest = withRest ? refused.filter((node) => !nearest.includes(node)) : [];
  const shown = rest.filter(({ name }, rank) => rank < MAX_REFUSED || name === home);
  const short = shortenerOf(nodes.map(({ name }) => name));
  return [
    section('Nearest misses', refusalTable(nearest, short)),
    section(nearest.length > 0 ? 'Also refused' : 'Refused', [
      ...refusalTable(shown, short),
      ...more(rest.length - shown.length, 'node'),
    ]),
  ];
}

function renderFunnel({ funnel, nodes, message }: Explanation): string | undefined {
  if (message === null || nodes.length === 0) return undefined;
  const width = String(nodes.length).length + 2;
  const lines = funnel.map(({ plugin, remaining, reasons }) => {
    const why = reasons.map(({ reason, nodes: count }) => `${count} ${reason}`).join(', ');
    const lead = `${String(remaining).padStart(width)} after ${plugin.padEnd(19)}`;
    return wrapped(why, ' '.repeat(lead.length), lead);
  });
  return section('Funnel', [
    `${String(nodes.length).padStart(width)} ${nodes.length === 1 ? 'node' : 'nodes'}`,
    ...lines,
  ]);
}

function renderRemedies({ remedies, nearestMisses, preemption }: Explanation): string | undefined {
  const aim = preemption ? 'let it fit without preempting' : 'let it fit';
  if (remedies.length === 0 && nearestMisses.length > 0) return `No small change was found that would ${aim}.`;
  const lines = remedies.map((remedy, index) => renderFix(`${index + 1}. ${remedy.message}`, remedy));
  return section(`Smallest ${lines.length === 1 ? 'change' : 'changes'} that would ${aim}`, lines);
}

function renderPreemption({ preemption, preemptionNotes }: Explanation): string | undefined {
  // The summary names a single victim, and only counts several.
  const victims = preemption && preemption.victims.length > 1 ? [`Victims: ${preemption.victims.join(', ')}.`] : [];
  return section('Preemption', [...victims, ...preemptionNotes].map(bullet));
}

function renderScaleUp({ scaleUp }: Explanation): string | undefined {
  // The message has the first pool's reason.
  const others = scaleUp?.pools.slice(1).map(({ message }) => bullet(message)) ?? [];
  const lines = [...others.slice(0, MAX_REFUSED), ...more(others.length - MAX_REFUSED, 'pool')];
  return section('Will a node come?', scaleUp ? [wrapped(scaleUp.message), ...lines] : []);
}

function renderEvidence({ basis, joinedLater, evidence }: Explanation): string | undefined {
  if (basis === 'current') return section('What timestamps prove', evidence.map(bullet));
  const names = joinedLater.map(({ name }) => shortNodeName(name));
  return section('Did not exist yet', names.length > 0 ? [bullet(listed(names, MAX_REFUSED))] : []);
}

function renderNotes({ caveats, schedulerMessage, message }: Explanation): string | undefined {
  const differs = schedulerMessage !== null && (message === null || !schedulerMessage.startsWith(message.slice(0, -1)));
  const notes = [
    ...(differs ? [`At its last try, the scheduler said: ${schedulerMessage}`] : []),
    ...caveats.map((caveat) => caveat.message),
  ];
  return section('Notes', notes.map(bullet));
}

export const renderExplanation = (explanation: Explanation): Sections => [
  renderTop(explanation),
  renderPreemption(explanation),
  renderScaleUp(explanation),
  renderEvidence(explanation),
  section('Reconstructed from Prometheus', explanation.reconstructed.map(bullet)),
  renderScores(explanation),
  renderFunnel(explanation),
  ...renderRefused(explanation, true),
  renderRemedies(explanation),
  renderNotes(explanation),
];

type Groups = Map<string, { first: Explanation; others: string[] }>;

/** Pending pods in brief, those that fit nowhere first. Pods of a namespace that fare alike share an entry. */
export class PendingReport {
  readonly #stuck: Groups = new Map();
  readonly #fitting: Groups = new Map();
  #pods = 0;

  add(explanation: Explanation): void {
    const { pod, summary, remedies, nodes, nearestMisses, message, preemption, preemptionNotes } = explanation;
    const nearest = nodes.find(({ name }) => name === nearestMisses[0]);
    const key = JSON.stringify([
      pod.split('/')[0],
      summary,
      remedies,
      nearest,
      preemption,
      preemptionNotes,
      explanation.scaleUp,
    ]);
    const groups = message === null ? this.#fitting : this.#stuck;
    const group = groups.get(key);
    this.#pods++;
    if (group) group.others.push(pod);
    else if (groups.size < MAX_PENDING) groups.set(key, { first: explanation, others: [] });
  }

  render(): Sections {
    if (this.#pods === 0) return ['No pod is pending.'];
    const shown = [...this.#stuck.values(), ...this.#fitting.values()].slice(0, MAX_PENDING);
    const entries = shown.flatMap(({ first, others }) => [
      renderTop(first, others),
      renderPreemption(first),
      renderScaleUp(first),
      renderFunnel(first),
      ...renderRefused(first, false),
      renderRemedies(first),
      renderNotes(first),
    ]);
    return [...entries, ...more(this.#pods - sumOf(shown, ({ others }) => others.length + 1), 'pending pod')];
  }
}
