export * from './node-map';
export * from './overview';
export * from './pods-on-nodes';
export * from './search';
