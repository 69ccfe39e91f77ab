export { nodesNeededIn, type PoolNode } from './afterwards';
export type { Durability } from './durability';
export * from './judgement';
export { LARGE, sizeOf, unluckyOrdering } from './orderings';
export * from './search';
export * from './subject';
export * from './trial';
export { rivalsFor } from './rivals';
