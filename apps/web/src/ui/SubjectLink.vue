<script setup lang="ts">
import { useLinks } from '../url/links';
import type { QueryPatch } from '../url/query';
import { isAnonymous, type Subject } from '../url/subject';

/** To the subject's page. Without a slot it shows the name. */
defineProps<{ subject: Subject; query?: QueryPatch }>();
const links = useLinks();
</script>

<template>
  <span v-if="isAnonymous(subject)" class="soft" title="It belongs to another team"
    ><slot>{{ 'name' in subject && subject.name }}</slot></span
  >
  <RouterLink v-else class="link" :to="links.page(subject, query)"
    ><slot>{{ subject.type === 'finding' ? subject.id : subject.name }}</slot></RouterLink
  >
</template>
