import {
  isDaemonPod,
  matchesNodeSelector,
  objectKey,
  selectsNode,
  type NodeSelectorTerm,
  type PodRecord,
} from '@bayplan/cluster';
import { listed } from '@bayplan/format';
import { describeNoVolume, formatNodeTerms, isAboutRoom, type Refusal } from '@bayplan/scheduler';
import { belongsToNode } from '@bayplan/simulator';
import { FixSubject } from '../trials';
import { wantsVirtualNode, type PendingPod } from './lift-obstacles';
import type { Miss } from './nearness';
import { advice, type Proposal } from './proposal';

// What to tell the owner of a Pending pod where nothing that can be simulated fits its cause.

export function adviseOnSchedulerReasons(reasons: readonly string[]): Proposal[] {
  const quoted = `The scheduler says ${listed(reasons.map((reason) => `"${reason}"`))}, which Bayplan cannot check in what it has read.`;
  const says = (pattern: RegExp) => reasons.some((reason) => pattern.test(reason));
  if (says(/max volume count/)) {
    return advice(
      'Move pods with volumes off a node, or add a node',
      `${quoted} A node attaches only so many volumes, and waiting frees none.`,
    );
  }
  if (says(/PersistentVolumeClaim|persistent volumes|free storage/i)) {
    return advice("Get the pod's claim bound to a volume", `${quoted} The claim's events say why it has none.`);
  }
  if (reasons.every(isAboutRoom)) return adviseOnRoomFound();
  return advice("Deal with the scheduler's reason, which the pod's events explain", quoted);
}

export const adviseOnRoomFound = (): Proposal[] =>
  advice(
    "Check whether the scheduler's next attempt places the pod",
    'The scheduler refused it, but what Bayplan has read shows room. Either the room came free since, or pods on those nodes were not read.',
  );

export const adviseOnVictims = ({ nominatedNode }: PodRecord): Proposal[] =>
  advice(
    `Wait for the preempted pods on ${nominatedNode} to end`,
    'The scheduler keeps their room for this pod. That takes up to their termination grace period.',
  );

const SUPPLIES = {
  'no-provisioner': (claim: string) =>
    `Create a PersistentVolume for the claim ${claim}, or give it a class with a provisioner`,
  topology: (claim: string) =>
    `Add a node within the class's allowedTopologies, or give the claim ${claim} another class`,
  capacity: (claim: string) => `Add storage, or make the claim ${claim} smaller`,
};

/** Causes that lie outside the workload. No edit of it would be the right answer, so none is tried. */
export function adviseOnOutsideCause({ view }: FixSubject, { pod, misses }: PendingPod): Proposal[] {
  const selected = misses.filter(({ node }) => selectsNode(pod.spec, node));
  if (selected.length === 0 && wantsVirtualNode(pod.spec)) {
    return advice(
      'Get the virtual node to register',
      'The pods ask for a virtual node, and the cluster has none. Check the pod of its provider or connector, and that the add-on is on.',
    );
  }
  const onAll = (holds: (refusal: Refusal) => boolean) =>
    selected.every(({ obstacles }) => obstacles.some(holds)) ? selected[0]?.obstacles.find(holds) : undefined;
  const lack = onAll((refusal) => refusal.kind === 'resource' && refusal.allocatable === 0);
  const missing = lack?.kind === 'resource' && lack.resource;
  if (missing) {
    return advice(
      `Add a node that offers ${missing}, or mend its device plugin`,
      `No node that the pod may use offers ${missing}. A node that has the hardware offers it only while its driver and device plugin run.`,
    );
  }
  const hasNode = (nodeSelectorTerms: readonly NodeSelectorTerm[]) =>
    view.nodes().some((node) => matchesNodeSelector({ nodeSelectorTerms }, node));
  const empty = onAll((refusal) => refusal.kind === 'no-volume');
  if (empty?.kind === 'no-volume')
    return advice(SUPPLIES[empty.why](empty.claim), `On the nodes that the pod may use, ${describeNoVolume(empty)}.`);
  const gone = onAll((refusal) => refusal.kind === 'volume' && !hasNode(refusal.terms));
  if (gone?.kind !== 'volume') return [];
  return advice(
    `Bring back a node with ${formatNodeTerms(gone.terms)}, or replace the claim ${gone.claim}`,
    'No node of the cluster is where the volume is. A new claim gets a volume elsewhere, without the data.',
  );
}

/** Where no change that was tried lets it run. */
export function adviseOnObstacles({ pod, misses }: PendingPod): Proposal[] {
  const selected = misses.filter(({ node }) => selectsNode(pod.spec, node));
  const refusals: Refusal[] = [];
  for (const { obstacles } of selected) refusals.push(...obstacles);
  const claim = refusals.find((refusal) => refusal.kind === 'claim-unusable' || refusal.kind === 'claim-in-use');
  if (claim?.kind === 'claim-in-use') {
    return advice(
      `Run one pod with the claim ${claim.claim}, or give each replica a claim of its own`,
      'It is ReadWriteOncePod, so only one pod at a time may use it. A rollout then needs the strategy Recreate.',
    );
  }
  if (claim)
    return advice(`Put the claim ${claim.claim} right`, 'No node can take the pod while it cannot use that claim.');
  const isTooBig = ({ obstacles }: Miss) =>
    obstacles.some((refusal) => refusal.kind === 'resource' && refusal.asked > refusal.allocatable);
  if (selected.length > 0 && selected.every(isTooBig)) {
    return advice("Lower the pod's requests, or add a larger node", 'It asks for more than a whole node has.');
  }
  const port = selected[0]?.obstacles.find((refusal) => refusal.kind === 'host-port');
  if (port && belongsToNode(port.holder)) {
    return advice(
      `Change or drop the host port ${port.port.port}`,
      `${objectKey(port.holder)} holds it, and a new node would get such a pod too.`,
    );
  }
  if (isDaemonPod(pod))
    return advice(
      "Make room on the pod's own node",
      "A DaemonSet's pod can run on no other, so a new node does not help.",
    );
  if (refusals.some(({ kind }) => kind === 'attach-limit')) {
    return advice(
      'Move pods with volumes off a node, or add a larger node',
      'A node attaches only so many volumes, and waiting frees none.',
    );
  }
  if (refusals.some(({ kind }) => kind === 'device')) {
    return advice(
      "Make room where the pod's devices are",
      'Its resource claim keeps its devices while another pod uses it.',
    );
  }
  if (refusals.some(({ kind }) => kind === 'volume' || kind === 'no-volume')) {
    return advice("Make room where the pod's volume is", 'The pod can run only on a node that reaches its volume.');
  }
  return advice(
    'Add a node that the pod may use, or relax its rules',
    'No patch that was tried, and no node like an existing one, lets it run.',
  );
}
