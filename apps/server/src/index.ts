export { createToken } from './access/tokens';
export { startServer } from './start-server';
