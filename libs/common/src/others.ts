/** Stands for every namespace that a caller may not see. No real one can have this name. */
export const OTHERS = '(others)';
