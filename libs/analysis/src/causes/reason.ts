import type { Attribution, ClusterView, Past, PodRecord, PodSpec, SpreadConstraint } from '@bayplan/cluster';
import { groupBy, type Work } from '@bayplan/common';
import type { NodeOutlook } from '@bayplan/simulator';
import type { CauseCode, RuleContext } from '../findings';
import type { OnlyNode, ScrapedPast } from '../reconstruction';
import type { Ailment, Flaw } from '../spread';
import { causeCodeOf, type Obstacle } from './obstacle';

export interface CauseContext extends RuleContext {
  /** The history up to the instant of the view, which must not change meanwhile. */
  readonly past?: Past;
  /** Asked about the bindings that the history does not have. */
  readonly scraped?: ScrapedPast | undefined;
  /** In a simulated cluster: the state in which the simulation bound this pod, if it did. */
  readonly stateAtBinding?: (pod: PodRecord) => ClusterView | undefined;
  /** Called for a binding that the history does not have or cannot give just now, and where it may yet learn more. */
  readonly onUnrecorded?: () => void;
  /** Stops the replay of a past state. `run` is stopped by whoever provides it. */
  readonly signal?: AbortSignal;
  /** Runs long work, at once or in slices. */
  readonly run: <T>(work: Work<T>) => Promise<T>;
}

/** The replicas that one actor removed for one reason, and where their replacements went. */
export interface Evictions {
  readonly by: Attribution;
  /** In order. */
  readonly times: readonly number[];
  readonly now: number;
  readonly nodes: readonly string[];
  readonly topologyKey: string;
  readonly domains: readonly string[];
  /** How many other replicas those domains hold. */
  readonly joined: number;
  /** Set where a single replacement had no other node to go to. */
  readonly onlyNode?: 'with-room' | 'at-all' | undefined;
}

/** Why a pod has no more eligible nodes than it has. */
export interface Ineligibility {
  readonly spec: PodSpec;
  /** Nodes that it selects, and cannot use. */
  readonly unavailable: readonly Obstacle[];
  readonly unselected: number;
}

/** The pods whose bindings are in question. */
export interface PlacedPods {
  readonly count: number;
  /** Where they are the surplus of crowded domains: how many domains those are, and what the fullest holds. */
  readonly surplus?: { readonly domains: number; readonly held: number };
}

/** One cause, before it is worded. */
export type Reason = { readonly code: CauseCode; readonly certain: boolean } & (
  | { readonly type: 'obstacles-now'; readonly obstacles: readonly Obstacle[]; readonly after?: 'loss' | 'extra-pods' }
  | {
      readonly type: 'obstacles-then';
      readonly obstacles: readonly Obstacle[];
      /** The pods that met them, among all that are in question. */
      readonly pods: readonly string[];
      readonly among: PlacedPods;
      /** Set where they come from Prometheus. */
      readonly reconstructed?: { readonly onlyNode: OnlyNode | undefined };
    }
  | { readonly type: 'no-eligible-node'; readonly why: Ineligibility }
  | {
      readonly type: 'few-domains';
      readonly topologyKey: string;
      readonly domains: number;
      readonly why: Ineligibility;
    }
  | { readonly type: 'no-better-node'; readonly than: 'virtual' | 'spot' }
  /** Its own host port, or else its hard anti-affinity, allows one pod to a domain. */
  | {
      readonly type: 'one-per-domain';
      readonly topologyKey: string;
      readonly domains: number;
      readonly hostPort?: number;
    }
  /** An Argo Rollout's strategy keeps its new pods off the nodes of the stable ones, and no other node is eligible. */
  | { readonly type: 'stable-on-every-node'; readonly eligible: number }
  | { readonly type: 'attached-claim'; readonly claim: string; readonly node: string; readonly isShared: boolean }
  | { readonly type: 'min-domains'; readonly constraint: SpreadConstraint }
  | {
      readonly type: 'unusable-domains';
      readonly topologyKey: string;
      readonly domains: readonly string[];
      readonly areEmpty: boolean;
      readonly unavailable: readonly Obstacle[];
    }
  | { readonly type: 'fits-without-old-pods'; readonly nodes: readonly string[] }
  | { readonly type: 'no-spread-rule'; readonly topologyKey: string; readonly hasOtherRules: boolean }
  | { readonly type: 'flaw'; readonly flaw: Flaw }
  | {
      readonly type: 'nodes-failed';
      readonly silent: readonly string[];
      readonly gone: readonly string[];
      readonly since?: number;
    }
  | { readonly type: 'not-replaced-yet'; readonly waitsFor: 'name' | 'toleration' }
  | {
      readonly type: 'replicas-removed';
      readonly by: 'scale-down' | 'evictions';
      readonly count: number;
      readonly topologyKey: string;
      readonly domains: readonly string[];
    }
  | ({ readonly type: 'replicas-evicted' } & Evictions)
  | { readonly type: 'pods-ailing'; readonly ailment: Ailment; readonly pods: readonly string[] }
  | { readonly type: 'creation-refused'; readonly failure: string }
  | { readonly type: 'nodes-unread' }
  | { readonly type: 'node-outlook'; readonly outlook: NodeOutlook }
  /** The scheduler refuses the pod for these reasons, which the model cannot see. */
  | { readonly type: 'scheduler-says'; readonly reasons: readonly string[] }
  /** The model finds room. */
  | { readonly type: 'scheduler-last-said'; readonly message: string }
  /** No cause of its own: it says what could not be read. */
  | { readonly type: 'note'; readonly text: string }
  | { readonly type: 'unknown'; readonly hasHistory: boolean; readonly hasSeries: boolean }
);

export const isReconstructed = (reason: Reason): reason is Reason & { type: 'obstacles-then' } =>
  reason.type === 'obstacles-then' && reason.reconstructed !== undefined;

/** The obstacles of each cause. What is proven is not mixed with what is inferred. */
export function byCause<O extends Obstacle>(
  all: readonly O[],
): { code: CauseCode; certain: boolean; obstacles: O[] }[] {
  return [...groupBy(all, causeCodeOf)].map(([code, obstacles]) => {
    const proven = obstacles.filter(({ inferred }) => !inferred);
    return { code, certain: proven.length > 0, obstacles: proven.length > 0 ? proven : obstacles };
  });
}
