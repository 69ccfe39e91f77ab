import type { NeededSeries } from '../usage/diagnose';
import { SERIES } from './queries';

const NO_CAUSES = 'no cause is reconstructed; scrape kube-state-metrics 2.1 or later';
const NO_ROOM = 'a reconstructed cause cannot tell that a node was full';

/** The time of a deletion is left out, since it is there only while a pod terminates. */
export const PLACEMENT_SERIES: readonly NeededSeries[] = [
  { metric: SERIES.pod, matchers: { uid: { not: '' } }, without: `${NO_CAUSES}, and keep the label uid` },
  { metric: SERIES.created, without: NO_CAUSES },
  { metric: SERIES.cordon, without: 'past cordons show only by their taints' },
  { metric: SERIES.condition, without: 'a node that was not Ready shows only by its taints' },
  { metric: SERIES.taint, without: 'past taints are unknown, unless no node has one' },
  { metric: SERIES.allocatable, without: NO_ROOM },
  { metric: SERIES.requests, without: NO_ROOM },
  { metric: SERIES.phase, without: NO_ROOM },
  { metric: SERIES.scheduled, without: 'the pods that came just before a binding are not counted on their nodes' },
  { metric: SERIES.replicas, without: 'the cause of a replica that replaced another is less often certain' },
];
