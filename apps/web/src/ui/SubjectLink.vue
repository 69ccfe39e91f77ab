<script setup lang="ts">
import { useLinks } from '../url/links';
import type { QueryPatch } from '../url/query';
import type { Subject } from '../url/subject';

/** To the page of a node, a pod or a workload. Without a slot it shows the name. */
defineProps<{ subject: Exclude<Subject, { type: 'finding' }>; query?: QueryPatch }>();
const links = useLinks();
</script>

<template>
  <RouterLink class="link" :to="links.page(subject, query)"
    ><slot>{{ subject.name }}</slot></RouterLink
  >
</template>
