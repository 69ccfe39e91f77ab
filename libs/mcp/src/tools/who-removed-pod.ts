import { nameSchema, podKeySchema } from '@bayplan/api/common';
import { describeUnmatched } from '@bayplan/api/coverage-wording';
import { removalsQuerySchema, type Removal, type RemovalsPage } from '@bayplan/api/removals';
import { objectKey } from '@bayplan/cluster';
import { NotFoundError } from '@bayplan/common';
import { counted } from '@bayplan/format';
import { line } from './text';
import { defineTool, namespaceInputs, timeInput } from './tool';

const MAX_REMOVALS = 10;
/** A page may be short and still not be the last. */
const MAX_PAGES = 20;

const describeRemoval = ({ time, inferred, pod, node, actor, certain, message }: Removal): string =>
  line(
    `${inferred ? 'By' : 'At'} ${time}, ${objectKey(pod)}${node ? ` on ${node}` : ''}: ${message}`,
    `Actor: ${actor}${certain ? '' : ', which is inferred and not proven'}.`,
  );

function describeCoverage(pages: readonly RemovalsPage[], from: string | undefined): string {
  const { keptFrom = null, next = null } = pages.at(-1) ?? {};
  const gaps = new Set(pages.flatMap((page) => page.gaps.map((gap) => gap.from))).size;
  return line(
    next !== null && 'Left out: older removals, if there are any. Give "to" to look further back.',
    keptFrom === null && 'This is only what the pods and Events still show. A running Bayplan keeps every removal.',
    keptFrom !== null &&
      next === null &&
      (!from || Date.parse(from) < Date.parse(keptFrom)) &&
      `Nothing is known of the time before ${keptFrom}.`,
    gaps > 0 && `Removals may have been missed in ${counted(gaps, 'gap')}, when the cluster was not observed.`,
  );
}

export const whoRemovedPod = defineTool({
  name: 'who_removed_pod',
  title: 'Who removed it',
  description:
    'Who removed pods from their nodes, and why: Karpenter, cluster-autoscaler, the descheduler, preemption, a drain, ' +
    'the kubelet, a rollout or a deletion. It gives the ten newest removals that match.',
  input: {
    pod: podKeySchema.optional().describe('NAMESPACE/NAME of the pod that was removed, not of its replacement'),
    workload: removalsQuerySchema.shape.workload,
    node: nameSchema.optional().describe('Only pods that were on this node'),
    ...namespaceInputs,
    from: timeInput.describe('An instant in RFC 3339. The default is the start of the history.'),
    to: timeInput.describe('An instant in RFC 3339. The default is now.'),
  },
  async answer(ask, { pod, workload, node, namespace, namespaceSelector, from, to }) {
    const filters = { pod, workload, node, namespace, namespaceSelector, from, to };
    const [pages, removals]: [RemovalsPage[], Removal[]] = [[], []];
    let cursor: string | undefined;
    do {
      const page = await ask('removals', { ...filters, limit: MAX_REMOVALS - removals.length, cursor });
      if (page.unmatched.length > 0) throw new NotFoundError(describeUnmatched(page, filters));
      pages.push(page);
      removals.push(...page.items);
      cursor = page.next ?? undefined;
    } while (cursor && removals.length < MAX_REMOVALS && pages.length < MAX_PAGES);
    return [
      line(
        removals.length > 0
          ? `${counted(removals.length, 'removal')}, newest first.`
          : 'No removal that is known matches.',
        describeCoverage(pages, from),
      ),
      ...removals.map(describeRemoval),
    ];
  },
});
