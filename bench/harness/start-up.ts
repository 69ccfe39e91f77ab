/** Stands for kube-scheduler's start-up on two cores, which `startup` measures: 33 s for 5,000 nodes. */
export const startUpMsOf = (nodes: number): number => (33_000 * nodes) / 5000;

export const QUARTER_OF_START_UP_MS = startUpMsOf(5000) / 4;
