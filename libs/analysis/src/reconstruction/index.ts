export { attemptReconstruction, type Attempt } from './attempt';
export type { Hindrance, OnlyNode, Reconstruction } from './reconstruct';
export type * from './scraped-past';
export { describeOnlyNode } from './wording';
