export type * from './source';
