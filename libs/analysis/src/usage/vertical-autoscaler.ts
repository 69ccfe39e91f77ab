import { controllerOf, type ClusterView, type Container, type WorkloadRef } from '@bayplan/cluster';
import { byName } from '@bayplan/common';
import type { Sized } from './need';

/** What a VerticalPodAutoscaler does about one resource of one container. */
export interface VerticalAdvice {
  name: string;
  setsRequest: boolean;
  request: number | null;
}

/** Of several, the oldest that acts on pods is the one that counts. It may be aimed at the workload's own owner. */
function vpaOf(view: ClusterView, workload: WorkloadRef) {
  const all = view.list('VerticalPodAutoscaler', workload.namespace);
  if (all.length === 0) return undefined;
  const names = [workload, controllerOf(view, workload)?.owner];
  const own = all
    .filter(({ target }) => target && names.some((ref) => ref?.kind === target.kind && ref.name === target.name))
    .sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0) || byName(a, b));
  return own.find(({ updateMode }) => updateMode !== 'Off') ?? own[0];
}

export function verticalAdviceOn(
  { view, workload, container }: { view: ClusterView; workload: WorkloadRef; container: Container },
  resource: Sized,
): VerticalAdvice | null {
  const vpa = vpaOf(view, workload);
  if (!vpa) return null;
  const policyFor = (name: string) => vpa.policies.find((policy) => policy.container === name);
  const policy = policyFor(container.name) ?? policyFor('*');
  if (policy && !policy.resources.includes(resource)) return null;
  const request = vpa.recommendations.find((one) => one.container === container.name)?.target?.[resource] ?? null;
  // It leaves init containers alone, sidecars among them, unless it shows otherwise.
  if (container.sidecar && request === null) return null;
  return { name: vpa.name, setsRequest: vpa.updateMode !== 'Off', request };
}
