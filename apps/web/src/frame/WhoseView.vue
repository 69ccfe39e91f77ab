<script setup lang="ts">
import { listed } from '@bayplan/format';
import { useAccess } from '../data/access';
import SeverityGlyph from '../ui/SeverityGlyph.vue';

const { caller, limitedTo } = useAccess();
</script>

<template>
  <p v-if="limitedTo" class="row notice small soft" role="note" aria-label="Whose view this is">
    <SeverityGlyph severity="info" decorative />
    <span class="wrap"
      >{{ caller.data?.name }} sees <strong :title="limitedTo.join(', ')">{{ listed(limitedTo, 5) }}</strong>. Other
      teams' pods take room on the nodes, but are not named.</span
    >
  </p>
</template>
