<script setup lang="ts">
import { computed } from 'vue';
import SubjectLink from '../ui/SubjectLink.vue';
import { isAnonymous, podSubject } from '../url/subject';

/** The UID keeps the link on this very pod, where a StatefulSet has since given its name to another. */
const props = defineProps<{ pod: string; uid: string | null | undefined }>();
const subject = computed(() => {
  const [namespace = '', name = ''] = props.pod.split('/');
  return podSubject({ namespace, name });
});
</script>

<template>
  <SubjectLink :subject="subject" :query="{ uid: uid ?? undefined }"
    ><slot>{{ isAnonymous(subject) ? 'a pod of another team' : pod }}</slot></SubjectLink
  >
</template>
