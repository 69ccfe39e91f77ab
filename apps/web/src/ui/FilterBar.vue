<template>
  <div class="row filters" role="search"><slot /></div>
</template>

<style scoped>
.filters {
  flex: none;
  flex-wrap: wrap;
}
.filters > :deep(input) {
  flex: 0 1 220px;
}
</style>
