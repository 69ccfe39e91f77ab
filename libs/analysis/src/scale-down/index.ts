export { codeOf, standingOf, STANDINGS } from './codes';
export { describeJudgedNode } from './describe';
export { holdersOf, holdersOfNode, type Holder } from './holders';
export { judgeNodes, type JudgedNode } from './judged-nodes';
export { priceScaleDown } from './money';
export { assumptionsFor, summarise } from './wording';
export { partialDumpWarnings } from '../wording';
