export { Slices, type Urgency } from './slices';
export { forEachInSlices, runInBackground, runInSlices } from './work';
export { pacedWatch, sliced } from './streams';
export { backoffMs, jitteredBackoffMs, pause, unlessAborted } from './waiting';
export { SharedWork } from './shared-work';
export { progressOf, trackProgress } from './progress';
