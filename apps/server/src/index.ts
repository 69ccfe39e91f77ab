export { createToken } from './access/tokens';
export { startServer } from './start-server';
export { Provider } from './access/oidc/provider';
