<script setup lang="ts">
import type { Explanation } from '@bayplan/api/explanation';
import { computed } from 'vue';
import { shortNodeName } from '@bayplan/format';
import { useCluster } from '../data/cluster';
import { formatInstant } from '../local-time';
import UiIcon from '../ui/UiIcon.vue';
import UiNote from '../ui/UiNote.vue';
import PodLink from './PodLink.vue';
import PreemptionFacts from './PreemptionFacts.vue';
import ScaleUpOutlook from './ScaleUpOutlook.vue';

const props = defineProps<{ explanation: Explanation }>();
const cluster = useCluster();

const AGREEMENT_TONES = { agrees: 'good', inconclusive: 'info', disagrees: 'warning' } as const;

const hasFacts = computed(() => {
  const { schedulerMessage, message, evidence, reconstructed, preemption } = props.explanation;
  return Boolean(schedulerMessage || message || preemption) || evidence.length + reconstructed.length > 0;
});

const basis = computed(() => {
  const { basis: kind, boundAt, node } = props.explanation;
  if (kind === 'recorded') {
    const when = boundAt ? ` at ${formatInstant(boundAt)}` : '';
    return {
      name: 'Recorded',
      look: 'recorded',
      text: `Replayed on the cluster as the scheduler saw it before the binding${when}.`,
    };
  }
  const state =
    cluster.status.origin === 'file'
      ? 'as the file has it'
      : cluster.at
        ? `as it was at ${formatInstant(cluster.at)}`
        : 'as it is now';
  return node
    ? {
        name: 'Not recorded',
        look: 'supposed',
        text: `Filters and scores show where it would go on the cluster ${state}, and not why it went to ${shortNodeName(node)}.`,
      }
    : { name: 'Current', look: '', text: `Judged against the cluster ${state}.` };
});
</script>

<template>
  <section v-if="explanation.preemptedBy" class="card stack padded" aria-label="Why it was removed">
    <h2 class="faint small question">Why was it removed?</h2>
    <p class="summary wrap">{{ explanation.preemptedBy.message }}</p>
    <p v-if="explanation.preemptedBy.pod" class="wrap">
      <PodLink :pod="explanation.preemptedBy.pod" :uid="explanation.preemptedBy.uid"
        >Open {{ explanation.preemptedBy.pod }}</PodLink
      >
    </p>
  </section>
  <section class="card lead" :class="basis.look" aria-label="What decided it">
    <p class="basis">
      <strong class="row"
        ><UiIcon :name="explanation.basis === 'recorded' ? 'clock' : 'flask'" :size="14" />{{ basis.name }}</strong
      >
      <span class="wrap">{{ basis.text }}</span>
    </p>
    <div class="stack padded">
      <h2 class="faint small question">
        {{
          explanation.node
            ? 'Why here?'
            : explanation.status === 'deleted'
              ? 'Why did it get no node?'
              : 'Why is it pending?'
        }}
      </h2>
      <p class="summary wrap">{{ explanation.summary }}</p>
      <UiNote v-if="explanation.agreement" class="soft" :severity="AGREEMENT_TONES[explanation.agreement.outcome]">
        <strong>Self-check.</strong> {{ explanation.agreement.message }}
      </UiNote>
      <dl v-if="hasFacts" class="facts">
        <PreemptionFacts :explanation="explanation" />
        <template v-if="explanation.evidence.length > 0">
          <dt>From timestamps</dt>
          <dd>
            <p v-for="fact in explanation.evidence" :key="fact">{{ fact }}</p>
          </dd>
        </template>
        <template v-if="explanation.reconstructed.length > 0">
          <dt>Reconstructed from Prometheus</dt>
          <dd>
            <p v-for="fact in explanation.reconstructed" :key="fact">{{ fact }}</p>
          </dd>
        </template>
        <template v-if="explanation.schedulerMessage">
          <dt>The scheduler said</dt>
          <dd>
            <code>{{ explanation.schedulerMessage }}</code>
          </dd>
        </template>
        <template v-if="explanation.message">
          <dt>The model says</dt>
          <dd v-if="explanation.schedulerMessage?.startsWith(explanation.message)">The same.</dd>
          <dd v-else>
            <code>{{ explanation.message }}</code>
          </dd>
        </template>
      </dl>
    </div>
  </section>
  <ScaleUpOutlook v-if="explanation.scaleUp" :scale-up="explanation.scaleUp" />
</template>

<style scoped>
.lead {
  overflow: hidden;
}
.basis {
  display: flex;
  flex-wrap: wrap;
  gap: 0 12px;
  padding: 8px 16px;
  background: var(--hover);
  color: var(--text-soft);
}
.basis strong {
  gap: 6px;
  color: var(--text);
  font-weight: 600;
}
.recorded .basis {
  background: var(--accent-tint);
}
.recorded .basis strong {
  color: var(--accent);
}
strong {
  font-weight: 560;
}
.supposed {
  border: 1px dashed var(--text-faint);
}
.question {
  margin-bottom: -6px;
  font-weight: 500;
}
.summary {
  max-width: 110ch;
  font-size: var(--text-lg);
  font-weight: 560;
}
.facts {
  align-items: baseline;
}
@media (width < 720px) {
  .facts {
    grid-template-columns: minmax(0, 1fr);
  }
}
</style>
