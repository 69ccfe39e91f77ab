export { causesOf, type Explained } from './causes-of';
export type { CauseContext } from './reason';
