<template>
  <div class="split">
    <slot />
    <aside aria-label="Details"><slot name="side" /></aside>
  </div>
</template>

<style scoped>
.split {
  display: flex;
  flex: 1;
  min-height: 0;
}
/* Of one width whatever it holds, so that selecting something does not move the map. */
aside {
  display: flex;
  flex: none;
  flex-direction: column;
  width: clamp(340px, 22vw, 460px);
  border-left: var(--hairline);
  background: var(--surface);
}
@media (width < 800px) {
  .split {
    flex-direction: column;
  }
  aside {
    flex: 0 0 46%;
    width: auto;
    min-height: 0;
    border-top: var(--hairline);
    border-left: 0;
  }
}
</style>
