<template>
  <div class="columns">
    <div class="stack"><slot /></div>
    <div class="stack"><slot name="side" /></div>
  </div>
</template>

<style scoped>
.columns {
  display: grid;
  grid-template-columns: minmax(0, 1fr) clamp(340px, 31%, 440px);
  align-items: start;
}
.columns,
.columns > .stack {
  gap: 16px;
}
@media (width < 960px) {
  .columns {
    grid-template-columns: minmax(0, 1fr);
  }
}
</style>
