export { breakDownCost } from './breakdown';
export { costRankKey, rankCost } from './ranking';
