import { podKeySchema } from '@bayplan/api/common';
import type { Explanation } from '@bayplan/api/explanation';
import { counted, listed } from '@bayplan/format';
import { describeFix, leftOut, line, list, paragraph, type Part } from './text';
import { atInput, defineTool } from './tool';

const MAX_NODES = 3;
const MAX_REMEDIES = 3;
const MAX_NOTES = 5;

function describeState({ pod, status, node, boundAt, basis }: Explanation): string {
  if (!node) return `${pod} is ${status}.`;
  return line(
    `${pod} ${status === 'deleted' ? 'is deleted. It was' : 'was'} bound to ${node}${boundAt ? ` at ${boundAt}` : ''}.`,
    basis === 'current' &&
      'The binding was not recorded, so this rests on the nodes as they are, not as they were then.',
  );
}

function describeNodes({ nodes, nearestMisses, funnel }: Explanation): Part[] {
  const nearest = nearestMisses.flatMap((miss) => nodes.filter(({ name }) => name === miss));
  const reasons = funnel.flatMap((step) => step.reasons.map(({ reason, nodes: count }) => `${count} ${reason}`));
  return [
    line(
      `It fits on ${nodes.filter(({ feasible }) => feasible).length} of ${counted(nodes.length, 'node')}.`,
      reasons.length > 0 && `Refused: ${listed(reasons, MAX_NOTES)}.`,
    ),
    list(
      'Nearest misses:',
      nearest.map(({ name, refusals }) => `${name} ${refusals.map(({ message }) => message).join('; ')}.`),
      MAX_NODES,
      'node',
    ),
  ];
}

function describeRemedies({ remedies, nearestMisses, preemption }: Explanation): Part[] {
  const aim = preemption ? 'let it fit without preempting' : 'let it fit';
  return [
    remedies.length === 0 && nearestMisses.length > 0 && `No small change was found that would ${aim}.`,
    ...remedies
      .slice(0, MAX_REMEDIES)
      .map((remedy, index) => describeFix(`${index ? 'Or else' : `To ${aim}`}: ${remedy.message}`, remedy)),
    leftOut(remedies.length - MAX_REMEDIES, 'alternative'),
  ];
}

export const whyIsPodHere = defineTool({
  name: 'why_is_pod_here',
  title: 'Why this pod is here',
  description:
    'Why the scheduler put a pod on its node. For a Pending pod: why it fits nowhere, whether a node will come, and the ' +
    'smallest changes that would let it run. Where Bayplan has a history, it explains a deleted pod too.',
  input: { pod: podKeySchema.describe('NAMESPACE/NAME, such as shop/web-0'), at: atInput },
  async answer(ask, { pod, at }) {
    const [namespace = '', name = ''] = pod.split('/');
    const explanation = await ask('pods/{namespace}/{name}/explanation', { namespace, name, at });
    const { summary, agreement, preemptedBy, preemption, preemptionNotes, scaleUp, evidence, reconstructed } =
      explanation;
    const victims = preemption?.victims ?? [];
    return [
      paragraph(
        line(describeState(explanation)),
        line(preemptedBy?.message, summary),
        line(agreement?.outcome !== 'agrees' && agreement?.message),
      ),
      // The summary names a single victim, and only counts several.
      line(victims.length > 1 && `Victims: ${listed(victims, MAX_NOTES)}.`, ...preemptionNotes),
      line(scaleUp?.message),
      list(
        'Not modelled, or in doubt:',
        explanation.caveats.map(({ message }) => message),
        MAX_NOTES,
        'note',
      ),
      paragraph(...describeNodes(explanation)),
      ...describeRemedies(explanation),
      list('What timestamps prove:', evidence, MAX_NOTES, 'fact'),
      list('Reconstructed from Prometheus:', reconstructed, MAX_NOTES, 'fact'),
    ];
  },
});
