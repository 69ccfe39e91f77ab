export { Slices, type Urgency } from './slices';
export { forEachInSlices, runInBackground, runInSlices } from './work';
