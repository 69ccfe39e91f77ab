import { createSharedComposable, useLocalStorage, usePreferredDark } from '@vueuse/core';
import { computed, effectScope, watchEffect } from 'vue';

/** It follows the system until the reader chooses the other one. Being the reader's own, it stays out of the URL. */
export const useTheme = createSharedComposable(() => {
  const chosen = useLocalStorage('bayplan-theme', 'system', { writeDefaults: false });
  const systemIsDark = usePreferredDark();
  const system = computed(() => (systemIsDark.value ? 'dark' : 'light'));
  const theme = computed(() => (chosen.value === 'dark' || chosen.value === 'light' ? chosen.value : system.value));
  function toggle() {
    const other = theme.value === 'dark' ? 'light' : 'dark';
    chosen.value = other === system.value ? 'system' : other;
  }
  return { theme, toggle };
});

export function applyStoredTheme(): void {
  effectScope().run(() => {
    const { theme } = useTheme();
    watchEffect(() => (document.documentElement.dataset['theme'] = theme.value), { flush: 'sync' });
  });
}
