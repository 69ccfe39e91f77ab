export * from './landing';
export * from './next-revision';
export * from './ordering';
export { removalOrder } from './removal-order';
export * from './roll-out';
export { ordinalsOf } from './controllers';
