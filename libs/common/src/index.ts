export * from './collections';
export * from './errors';
export * from './numbers';
export * from './time';
export * from './work';
export * from './patterns';
export * from './namespace-set';
export * from './others';
