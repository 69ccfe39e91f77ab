export * from './autoscalers';
export * from './budgets';
export * from './replacement';
export * from './rolling-update';
export * from './taints';
