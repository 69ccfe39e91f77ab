export { describeFault, describeStatus } from './faults';
export { createAgent, hostOf, isLoopback, proxyFor } from './proxy';
export { basicAuthorization, request } from './request';
