import type { FilterName, ScoreName, Unmodelled } from '@bayplan/scheduler';
import type { Money } from '../money';

// The API's schema describes each field.

export interface ExplainedNode {
  name: string;
  feasible: boolean;
  failedPlugin: FilterName | null;
  reasons: string[];
  refusals: { plugin: FilterName; message: string }[];
  scores: Record<string, number>;
  total: number;
}

export interface Agreement {
  outcome: 'agrees' | 'inconclusive' | 'disagrees';
  message: string;
}

export interface Caveat {
  code:
    | Unmodelled['code']
    | 'approximate-version'
    | 'sampled'
    | 'provisioned-volume'
    | 'guessed-moment'
    | 'scheduler-differs';
  message: string;
}

export interface FunnelStep {
  plugin: FilterName;
  refused: number;
  remaining: number;
  reasons: { reason: string; nodes: number }[];
}

export interface Remedy {
  message: string;
  node: string;
  feasibleNodes: number;
  command: string | null;
  yaml: string | null;
  outcome: string;
  costs: string[];
  warnings: string[];
  money?: Money;
}

export interface ExplainedPreemption {
  stage: 'expected' | 'waiting' | 'done';
  node: string;
  victims: string[];
  victimUids: string[];
}

export interface ExplainedScaleUp {
  answer: 'on-its-way' | 'comes' | 'none' | 'unknown';
  message: string;
  node: { pool: string; zones: string[]; instanceType: string | null; capacityType: string | null } | null;
  pools: { pool: string; why: string; message: string }[];
}

export interface Explanation {
  pod: string;
  uid: string;
  status: 'pending' | 'gated' | 'bound' | 'deleted';
  basis: 'recorded' | 'current';
  summary: string;
  decidingPlugin: FilterName | ScoreName | null;
  node: string | null;
  boundAt: string | null;
  nodes: ExplainedNode[];
  best: string[];
  message: string | null;
  schedulerMessage: string | null;
  joinedLater: { name: string; createdAt: string | null }[];
  evidence: string[];
  reconstructed: string[];
  agreement: Agreement | null;
  funnel: FunnelStep[];
  nearestMisses: string[];
  remedies: Remedy[];
  preemption: ExplainedPreemption | null;
  preemptionNotes: string[];
  preemptedBy: { pod: string | null; uid: string | null; message: string } | null;
  scaleUp: ExplainedScaleUp | null;
  model: { version: string; approximate: boolean; profile: string };
  caveats: Caveat[];
}
