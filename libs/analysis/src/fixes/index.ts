export type { FixContext } from './case';
export { fixesFor } from './fixes-for';
