import { createInjectionState } from '@vueuse/core';
import { useApi } from './use-api';

const [provideOverview, useShared] = createInjectionState(() =>
  useApi('overview', () => ({}), { topics: ['objects', 'findings'] }),
);

export { provideOverview };

/** The frame's own, so that the verdict and a page's lists agree. */
export const useOverview = () => useShared() ?? provideOverview();
