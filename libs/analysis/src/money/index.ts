export { breakDownCost } from './breakdown';
export { basisOfPrices, monthlyPriceOf } from './cents';
export { moneyOfAdding, priceChange, type NewRule } from './changes';
export { priceConsolidation, priceRightSizing, priceRightSizingBySums } from './emptied';
export {
  changeBetween,
  describeChange,
  describeEffect,
  moneyKept,
  moneyOf,
  netChangeBetween,
  unknownMoney,
  type Money,
} from './node-change';
export { costRankKey, rankCost } from './ranking';
export { scaledDown } from './scaled-down';
export { priceWhatIf } from './what-if';
