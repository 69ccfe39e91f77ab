<script setup lang="ts">
import UiButton from '../ui/UiButton.vue';
import SignOutButton from './SignOutButton.vue';
import { useTheme } from './theme';

const { theme, toggle } = useTheme();
</script>

<template>
  <div class="bar row">
    <RouterLink to="/" class="row brand" aria-label="Bayplan">
      <img src="/favicon.svg" alt="" /><span>Bayplan</span>
    </RouterLink>
    <slot><span class="push" /></slot>
    <div class="tools">
      <slot name="tools" />
      <UiButton
        variant="ghost"
        :icon="theme === 'dark' ? 'sun' : 'moon'"
        :label="`Switch to the ${theme === 'dark' ? 'light' : 'dark'} theme`"
        @click="toggle"
      />
      <SignOutButton />
    </div>
  </div>
</template>

<style scoped>
.bar {
  min-height: 44px;
  padding: 0 8px 0 16px;
  border-bottom: var(--hairline);
  background: var(--surface);
}
.brand {
  flex: none;
  font-weight: 600;
}
img {
  width: 20px;
  height: 20px;
}
.tools {
  display: flex;
}
@media (width < 1100px) {
  .bar {
    flex-wrap: wrap;
    row-gap: 6px;
    padding-block: 8px 6px;
  }
  .brand span {
    display: none;
  }
}
</style>
