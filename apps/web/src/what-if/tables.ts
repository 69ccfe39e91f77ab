import type { Failure, Simulation } from '@bayplan/api/simulation';
import { shownOutcomeOf } from '@bayplan/api/simulation-digest';
import { countColumn, textColumn } from '../ui/columns';
import type { Column } from '../ui/table';
import { qualifiedName } from '../url/subject';
import { OUTCOMES, VERDICTS, type SimulatedPod } from './outcomes';

export const POD_COLUMNS: Column<SimulatedPod>[] = [
  textColumn<SimulatedPod>('pod', 'Pod', 220, qualifiedName),
  {
    ...textColumn('outcome', 'Outcome', 110, shownOutcomeOf),
    rank: (pod) => Object.keys(OUTCOMES).indexOf(shownOutcomeOf(pod)),
  },
  textColumn('from', 'From', 130, ({ fromNode }) => fromNode),
  textColumn('to', 'To', 130, ({ toNode }) => toNode),
  { ...textColumn('reason', 'Why', 330, ({ reason }: SimulatedPod) => reason), lines: 3 },
];

export const WORKLOAD_COLUMNS: Column<Simulation['workloads'][number]>[] = [
  textColumn('workload', 'Workload', 200, (row) => qualifiedName(row)),
  textColumn('kind', 'Kind', 104, ({ kind }) => kind),
  countColumn('before', 'Replicas', 84, (row) => row.replicasBefore),
  countColumn('worst', 'At worst', 84, (row) => row.replicasAtWorst),
  countColumn('after', 'After', 68, (row) => row.replicasAfter),
  countColumn('displaced', 'Displaced', 92, (row) => row.displaced),
  countColumn('preempted', 'Preempted', 96, (row) => row.preempted),
  countColumn('stranded', 'Stranded', 88, (row) => row.stranded),
  countColumn('waiting', 'Waiting', 80, (row) => row.waiting),
  countColumn('blocked', 'Blocked', 84, (row) => row.blocked),
  countColumn('unknown', 'Unknown', 88, (row) => row.unknown),
];

export const FAILURE_COLUMNS: Column<Failure>[] = [
  textColumn('name', 'Lose', 190, ({ name }) => name),
  textColumn('type', 'Type', 64, ({ type }) => type),
  {
    ...textColumn('verdict', 'Verdict', 120, (failure: Failure) => failure.verdict),
    rank: ({ verdict }) => Object.keys(VERDICTS).indexOf(verdict),
  },
  textColumn('best', 'At best', 100, ({ verdict, orders }) =>
    orders.bestVerdict === verdict ? null : orders.bestVerdict,
  ),
  countColumn('down', 'Down', 68, (row) => row.workloadsDown),
  countColumn('displaced', 'Displaced', 92, (row) => row.displaced),
  countColumn('stranded', 'Stranded', 88, (row) => row.stranded),
  countColumn('waiting', 'Waiting', 80, (row) => row.waiting),
  textColumn('workloads', 'Worst hit', 210, ({ workloads }) => workloads.map(qualifiedName).join(', ')),
];
