export * from './budgets';
export * from './replacement';
export * from './rolling-update';
