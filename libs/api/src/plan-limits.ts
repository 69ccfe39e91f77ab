// Apart from the schemas, so that the commands and the dashboard need not load those.

export const STEP_KINDS = ['patches', 'deletions'] as const;

/** Their IDs travel in a URL. */
export const MAX_CHOSEN_FINDINGS = 100;
