export { describeRanking, findingsUnder } from './describe';
export { rankRisks, type Ranking, type RankingContext, type RiskItem } from './rank';
export { changesBetween } from './changes';
export { importanceOf, weightOf } from './importance';
export { whySetApart } from './set-apart';
