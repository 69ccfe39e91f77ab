import { isFields, type Fields } from '@bayplan/cluster';

/** The lists of a workload that are merged item by item, and the field that identifies an item. Others are replaced. */
const MERGE_KEYS = new Map([
  ['containers', 'name'],
  ['initContainers', 'name'],
  ['volumes', 'name'],
  ['schedulingGates', 'name'],
  ['resourceClaims', 'name'],
  ['ports', 'containerPort'],
  ['topologySpreadConstraints', 'topologyKey'],
]);

function mergeList(original: readonly unknown[], patch: readonly unknown[], key: string): Fields[] {
  const items = patch.filter(isFields);
  const isReplacement = (item: Fields) => item['$patch'] === 'replace' && item[key] === undefined;
  let merged = items.some(isReplacement) ? [] : original.filter(isFields);
  for (const item of items.filter((candidate) => !isReplacement(candidate))) {
    const found = merged.find((candidate) => candidate[key] === item[key]);
    if (item['$patch'] === 'delete') merged = merged.filter((candidate) => candidate[key] !== item[key]);
    else if (found) merged = merged.with(merged.indexOf(found), strategicMerge(found, item));
    else merged = [...merged, strategicMerge({}, item)];
  }
  return merged;
}

/** What `kubectl patch` does by default. */
export function strategicMerge(original: Fields, patch: Fields): Fields {
  const merged = new Map(patch['$patch'] === 'replace' ? [] : Object.entries(original));
  for (const [field, value] of Object.entries(patch)) {
    const [old, key] = [merged.get(field), MERGE_KEYS.get(field)];
    if (field.startsWith('$')) continue;
    if (value === null || (isFields(value) && value['$patch'] === 'delete')) merged.delete(field);
    else if (Array.isArray(value) && key) merged.set(field, mergeList(Array.isArray(old) ? old : [], value, key));
    else merged.set(field, isFields(value) ? strategicMerge(isFields(old) ? old : {}, value) : value);
  }
  return Object.fromEntries(merged);
}
