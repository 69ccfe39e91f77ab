<script setup lang="ts">
defineProps<{ name: string; roleName: string }>();
</script>

<template>
  <span
    class="caller soft"
    role="img"
    :aria-label="`Signed in as ${name}`"
    :title="`Signed in as ${name} (${roleName})`"
  >
    <span class="initial">{{ [...name][0] }}</span>
    <span class="truncate whole">{{ name }}</span>
  </span>
</template>

<style scoped>
.caller {
  display: flex;
  align-items: center;
  gap: 6px;
  padding: 0 2px 0 4px;
}
.initial {
  display: grid;
  place-items: center;
  width: 22px;
  height: 22px;
  border-radius: 50%;
  background: var(--accent-tint);
  color: var(--text);
  font-weight: 600;
  text-transform: uppercase;
}
.whole {
  max-width: 160px;
}
/* The cluster's name matters more, and the sign-out button names the caller too. */
@media (width < 1440px) {
  .whole {
    display: none;
  }
}
@media (width < 600px), (1100px <= width < 1200px) {
  .caller {
    display: none;
  }
}
</style>
