import { byName, isIdentical, memoise, sameContent } from '@bayplan/common';
import type { NodeRecord } from '../kinds/node';

type Nodes = readonly NodeRecord[];
/** By name. Undefined for a node that has gone. */
type Amendments = ReadonlyMap<string, NodeRecord | undefined>;

const rosters = new WeakMap<Nodes, Nodes>();
/** Weakly, or the live view would keep every array that it ever had. */
const madeFrom = new WeakMap<Nodes, WeakRef<Nodes>>();

/**
 * An array with the same names, labels and sizes in the same rows. It outlasts a cordon, a taint or a failure, so
 * what is cached by it need not be rebuilt for each node that a simulation loses.
 */
export const rosterOf = (nodes: Nodes): Nodes => rosters.get(nodes) ?? nodes;

const rowsIn = memoise((roster: Nodes): ReadonlyMap<string, number> => {
  const rows = new Map<string, number>();
  roster.forEach(({ name }, row) => rows.set(name, row));
  return rows;
});

export const rowsOf = (nodes: Nodes): ReadonlyMap<string, number> => rowsIn(rosterOf(nodes));

/**
 * Memoises what depends on nothing but the roster and one part of each node, which is compared with `===`. A simulation
 * makes a new array for each cordon, and comparing that with the last is far cheaper than reading every node.
 */
export function memoiseByPart<V>(
  partOf: (node: NodeRecord) => unknown,
  compute: (nodes: Nodes) => V,
): (nodes: Nodes) => V {
  const latest = new WeakMap<Nodes, { readonly nodes: Nodes; readonly value: V }>();
  const agree = (a: NodeRecord, b = a) => isIdentical(a, b) || partOf(a) === partOf(b);
  return memoise((nodes: Nodes) => {
    const known = latest.get(rosterOf(nodes));
    const value = known && nodes.every((node, row) => agree(node, known.nodes[row])) ? known.value : compute(nodes);
    latest.set(rosterOf(nodes), { nodes, value });
    return value;
  });
}

/** Gives the nodes' rows that pass a test. Like `memoiseByPart`, it reads only the nodes that differ from the last. */
function rowsWhere(test: (node: NodeRecord) => boolean): (nodes: Nodes) => readonly number[] {
  const latest = new WeakMap<Nodes, { readonly nodes: Nodes; readonly rows: readonly number[] }>();
  return (nodes) => {
    const known = latest.get(rosterOf(nodes));
    if (known?.nodes === nodes) return known.rows;
    const rows = known?.rows.filter((row) => isIdentical(nodes[row], known.nodes[row])) ?? [];
    for (let row = 0; row < nodes.length; row++) {
      const node = nodes[row];
      if (node && !isIdentical(node, known?.nodes[row]) && test(node)) rows.push(row);
    }
    latest.set(rosterOf(nodes), { nodes, rows });
    return rows.sort((a, b) => a - b);
  };
}

/** Those that are down or cordoned. */
export const closedRowsOf = rowsWhere(({ ready, cordoned }) => !ready || cordoned === true);

export const keepsRoster = (before: NodeRecord, after: NodeRecord): boolean =>
  sameContent(before.labels, after.labels) && sameContent(before.allocatable, after.allocatable);

/** A copy in which these take the rows of their names. Each must keep the roster. */
export function withAmended(nodes: Nodes, amended: Amendments): Nodes {
  const [copy, rows] = [nodes.slice(), rowsOf(nodes)];
  for (const [name, node] of amended) {
    const row = rows.get(name);
    if (node && row !== undefined) copy[row] = node;
  }
  // Where that undoes the last amendment, whatever is cached for the array before it serves again.
  const earlier = madeFrom.get(nodes)?.deref();
  if (earlier?.every((node, row) => isIdentical(node, copy[row]))) return earlier;
  madeFrom.set(copy, new WeakRef(nodes));
  rosters.set(copy, rosterOf(nodes));
  return copy;
}

/** Where nodes have also come or gone. The others are in order already, which makes the sort quick. */
export const withOtherRoster = (nodes: Nodes, amended: Amendments): Nodes =>
  nodes
    .filter(({ name }) => !amended.has(name))
    .concat([...amended.values()].filter((node) => node !== undefined))
    .sort(byName);
