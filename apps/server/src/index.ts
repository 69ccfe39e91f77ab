export { createToken } from './access/tokens';
export type { Settings } from './settings';
export { startServer } from './start-server';
