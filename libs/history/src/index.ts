export { openDatabase, type Database } from './database/database';
export { DatabaseError, LeaseLostError } from './database/errors';
export type { DatabaseLocation } from './database/location';
export type { Lease } from './leases/fence';
