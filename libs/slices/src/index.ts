export { Slices, type Urgency } from './slices';
export { forEachInSlices, runInBackground, runInSlices } from './work';
export { pacedWatch, sliced } from './streams';
export { backoffMs, jitteredBackoffMs, pause } from './waiting';
export { SharedWork } from './shared-work';
