// Brings the model's decisions and those read from kube-scheduler's log to one shape.

/** The log has a 0 for some of the plugins that the model skips. */
const withoutZeros = (scores) =>
  Object.fromEntries(
    Object.entries(scores)
      .map(([node, byPlugin]) => [node, Object.fromEntries(Object.entries(byPlugin).filter(([, score]) => score))])
      .filter(([, byPlugin]) => Object.keys(byPlugin).length > 0),
  );

export const comparable = ({ feasible, scores, message }) => ({
  feasible,
  scores: withoutZeros(scores),
  message: message ?? undefined,
});

/** Takes a `Decision` or an `Explanation`. */
export const asRecorded = ({ nodes, message }) =>
  comparable({
    feasible: nodes.flatMap(({ name, feasible }) => (feasible ? name : [])).sort(),
    scores: Object.fromEntries(nodes.map(({ name, scores }) => [name, scores])),
    message,
  });
