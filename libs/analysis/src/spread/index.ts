export * from './eligible-nodes';
export * from './placement';
export * from './topology';
