export * from './node-map';
export * from './overview';
export * from './packed-nodes';
export { podsOnNodes } from './pods-on-nodes';
export * from './search';
export * from './replicas-by-zone';
