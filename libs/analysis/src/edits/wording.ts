import { isPlatformLabel, objectKey, type Metadata, type NodeRecord, type PodRecord } from '@bayplan/cluster';
import { agree, counted, formatQuantity, listed, resourceNoun } from '@bayplan/format';
import { formatTaint } from '@bayplan/scheduler';
import { CORDON_TAINT, purposeOf } from '@bayplan/simulator';
import { describeRule, domainNoun, ownerWarnings } from '../wording';
import { isClusterEdit, type Edit, type WorkloadEdit } from './edit';
import { describeRaise } from './limit-edits';
import { protectionOf } from './protection';

const namesOf = (records: readonly Metadata[]) => listed(records.map(({ name }) => name));
const domains = (topologyKey: string) => `${domainNoun(topologyKey)}s`;
const ifUnmatched = ({ matchesNoNode }: { matchesNoNode: boolean }) => (matchesNoNode ? ', which no node matches' : '');

const RULE_NOUNS = { spread: 'spread constraint', affinity: 'pod affinity', 'anti-affinity': 'anti-affinity' };

function describeWorkloadEdit(edit: WorkloadEdit): string {
  switch (edit.type) {
    case 'add-anti-affinity':
      return `add a ${edit.hard ? 'required' : 'soft'} anti-affinity between the replicas, by ${domainNoun(edit.topologyKey)}`;
    case 'spread':
      return `spread the replicas over ${domains(edit.topologyKey)} with a ${edit.hard ? 'hard' : 'soft'} constraint`;
    case 'tighten-skew':
      return `lower maxSkew over ${domains(edit.topologyKey)} to 1`;
    case 'raise-skew':
      return `raise maxSkew over ${domains(edit.topologyKey)} from ${edit.from} to ${edit.to}`;
    case 'set-min-domains':
      return edit.minDomains ? `set minDomains to ${edit.minDomains}` : 'remove minDomains';
    case 'honor':
      return `leave ${edit.policy === 'nodeTaintsPolicy' ? 'tainted nodes' : 'nodes that the pods do not select'} out of the spread (${edit.policy}: Honor)`;
    case 'soften':
      return `make the ${RULE_NOUNS[edit.rule]} on ${edit.topologyKey} soft`;
    case 'count-one-revision':
      return `count only the pods of one revision (matchLabelKeys: ${edit.key ?? 'pod-template-hash'})`;
    case 'select-own-pods':
      return `make the ${describeRule(edit.rule)} select the workload's own pods`;
    case 'move-rule':
      return `move the ${describeRule(edit.rule)} to ${edit.topologyKey}`;
    case 'remove-rule':
      return `remove the ${describeRule(edit.rule)}`;
    case 'avoid-nodes':
      return `keep the pods off ${edit.nodes} nodes`;
    case 'correct-node-selector':
      return `correct the node selector ${edit.key}=${edit.from}, which no node matches, to ${edit.to}`;
    case 'remove-node-selector':
      return `remove the node selector ${edit.key}=${edit.value}${ifUnmatched(edit)}`;
    case 'allow-node-label':
      return `also allow nodes with ${edit.key}=${edit.values.join(' or ')}`;
    case 'remove-node-affinity':
      return `remove the required node affinity${ifUnmatched(edit)}`;
    case 'tolerate':
      return `tolerate the taint ${formatTaint(edit.taint)}`;
    case 'lower-request': {
      const { container, resource, from, to } = edit;
      const whose = container ? `the container ${container}` : 'the pod';
      return `lower the ${resourceNoun(resource)} request of ${whose} from ${formatQuantity(resource, from)} to ${formatQuantity(resource, to)}`;
    }
    case 'resize':
      return `change the requests of ${listed([...edit.changes.keys()])}`;
    case 'remove-host-port':
      return `remove the host port ${edit.port.port}`;
    case 'set-priority-class':
      return `give the pods the priority class ${edit.name}`;
    case 'replace-in-place':
      return 'let a rollout remove an old pod before it adds a new one';
    case 'allow-stable-nodes':
      return "make the strategy's antiAffinity a preference";
    case 'set-replicas':
      return edit.to > edit.from
        ? `run ${edit.to} replicas`
        : `ask for ${edit.to} replicas, as many as its rules have nodes for`;
  }
}

const BUDGET_CHANGES = {
  'one-at-a-time': 'allow one eviction at a time',
  'min-available': 'allow one eviction at a time, by a whole minAvailable',
  'unhealthy-may-go': 'allow the eviction of unhealthy pods (unhealthyPodEvictionPolicy: AlwaysAllow)',
};

function describeUnwell(nodes: readonly NodeRecord[]): string {
  const [node] = nodes;
  const taint = node?.taints.find((found) => found.key !== CORDON_TAINT && purposeOf(found) === 'unwell');
  if (node?.ready && taint) return `so that ${agree(nodes.length, 'it loses', 'they lose')} the taint ${taint.key}`;
  return `which ${agree(nodes.length, 'is', 'are')} not Ready${node?.notReadyReason ? ` (${node.notReadyReason})` : ''}`;
}

/** An order in lower case, such as "spread the replicas over nodes". */
export function describeEdit(edit: Edit): string {
  if (!isClusterEdit(edit)) return describeWorkloadEdit(edit);
  switch (edit.type) {
    case 'delete-pods':
      return `delete the ${agree(edit.pods.length, 'pod', 'pods')} ${namesOf(edit.pods)}`;
    case 'move-pods':
      return `move ${listed(edit.pods.map(objectKey))} out of the way on ${edit.node}`;
    case 'restart':
      return 'restart the workload';
    case 'uncordon':
      return `uncordon ${namesOf(edit.nodes)}`;
    case 'mend-nodes':
      return `mend ${namesOf(edit.nodes)}, ${describeUnwell(edit.nodes)}`;
    case 'delete-nodes':
      return `delete ${namesOf(edit.nodes)} from the cluster, once sure that ${agree(edit.nodes.length, 'it is', 'they are')} powered off`;
    case 'taint-nodes':
      return `make ${namesOf(edit.nodes)} the last resort`;
    case 'add-nodes':
      return `add ${counted(edit.count, 'node')} like ${edit.like.name}`;
    case 'raise-limits':
      return describeRaise(edit);
    case 'provide-claims':
      return `provide the ${agree(edit.claims.length, 'claim', 'claims')} ${listed(edit.claims)}, bound to ${agree(edit.claims.length, 'a volume', 'volumes')}`;
    case 'loosen-budget':
      return `let the disruption budget ${edit.budget.name} ${BUDGET_CHANGES[edit.change.type]}`;
  }
}

const LOST_WITH_RULE = {
  attraction: 'The pods no longer follow those that the rule was meant to select.',
  'partial-spread': 'The pods are no longer spread on the nodes that do have that label.',
};

/** What the edit gives up by its nature. A trial shows the rest. */
export function costOfEdit(edit: Edit): string | undefined {
  switch (edit.type) {
    case 'spread':
      return edit.hard
        ? 'A hard constraint keeps a pod Pending when the emptiest domain has no room, even if others do.'
        : undefined;
    case 'add-anti-affinity':
      return edit.hard
        ? `It never runs more pods than it has ${domains(edit.topologyKey)}: a further one stays Pending.`
        : undefined;
    case 'raise-skew':
      return 'The replicas may then be less even.';
    case 'set-min-domains':
      return edit.minDomains
        ? 'Pods stay Pending until there are that many domains.'
        : 'The pods no longer wait for further domains to appear.';
    case 'soften':
      return 'The rule is then only a preference, which the scheduler breaks where it must or where another node scores higher.';
    case 'allow-stable-nodes':
      return 'New pods may then share nodes with stable ones, and be moved again when an autoscaler packs the nodes.';
    case 'remove-rule':
      return edit.loses && LOST_WITH_RULE[edit.loses];
    case 'avoid-nodes':
      return edit.nodes === 'spot'
        ? 'Every replica then runs on dearer capacity.'
        : 'When the regular nodes are full, pods stay Pending and do not burst.';
    case 'remove-node-selector':
    case 'remove-node-affinity':
      return 'The pods may then run on nodes of any kind. If they need that kind, add or label such a node instead.';
    case 'tolerate':
      return 'The taint may be there to keep these nodes for other work.';
    case 'lower-request':
      return 'Check its usage first: a pod that needs more than it requests is slowed or evicted when its node is busy.';
    case 'remove-host-port':
      return "The pods are then no longer reached at that port of their nodes' addresses, only through a Service.";
    case 'set-replicas':
      return edit.to > edit.from
        ? 'It takes the room of one more pod, and the application must allow one more copy to run.'
        : `It gives up ${counted(edit.from - edit.to, 'replica')} that could not run. If the load needs more, add nodes instead.`;
    case 'delete-pods':
    case 'move-pods':
      return edit.pods.some(({ spec }) => spec.localStorage ?? spec.ephemeralVolumes)
        ? "Data in the pod's local volumes does not move with it."
        : undefined;
    case 'taint-nodes':
      return 'Other workloads, too, then use the virtual node only when no regular node fits.';
    default:
      return undefined;
  }
}

function protectionWarnings(pods: readonly PodRecord[]): string[] {
  return pods.flatMap((pod) => {
    const mark = protectionOf(pod);
    return mark ? [`${pod.name} is marked ${mark}, so its owner does not want it interrupted. Ask first.`] : [];
  });
}

/** What may undo the edit, or make it unsafe. */
export function warningsOfEdit(edit: Edit): string[] {
  switch (edit.type) {
    case 'delete-pods':
    case 'move-pods':
      return protectionWarnings(edit.pods);
    case 'allow-node-label':
      return isPlatformLabel(edit.key)
        ? [`Its images must be built for ${listed(edit.values)}, which was not checked.`]
        : [];
    case 'raise-limits':
      return ['Someone set that limit, perhaps to cap the bill. Change it where the pool is defined, too.'];
    case 'uncordon':
      return ['Someone cordoned it: make sure that the maintenance is over.'];
    case 'delete-nodes':
      return ['If a node is only cut off, its pods still run: two copies may then write to the same data.'];
    case 'taint-nodes':
      return ["A virtual node that registers anew loses the taint: set it in the provider's configuration too."];
    case 'loosen-budget':
      return ownerWarnings(edit.budget);
    default:
      return [];
  }
}
