<script setup lang="ts">
import { computed } from 'vue';
import AlertRows from '../alerts/AlertRows.vue';
import SilenceButton from '../alerts/SilenceButton.vue';
import SilenceRows from '../alerts/SilenceRows.vue';
import { useSilences } from '../alerts/silences';
import { useCluster } from '../data/cluster';
import { usePages } from '../data/use-api';
import NoHistory from '../events/NoHistory.vue';
import CauseText from '../findings/CauseText.vue';
import FindingEvidence from '../findings/FindingEvidence.vue';
import FindingOutcome from '../findings/FindingOutcome.vue';
import FixCard from '../findings/FixCard.vue';
import { useFinding } from '../findings/use-finding';
import { rulePageOf, SEVERITY_LABELS, subjectKindOf, subjectNameOf } from '../findings/wording';
import { formatInstant } from '../local-time';
import { useAsOf } from '../ui/as-of';
import PageColumns from '../ui/PageColumns.vue';
import PageLayout from '../ui/PageLayout.vue';
import ResourceView from '../ui/ResourceView.vue';
import UiButton from '../ui/UiButton.vue';
import UiNote from '../ui/UiNote.vue';
import UiSection from '../ui/UiSection.vue';
import UiTag from '../ui/UiTag.vue';
import { useLinks } from '../url/links';
import { findingSubject, nodeSubject, workloadSubject } from '../url/subject';

const props = defineProps<{ id: string }>();
const [cluster, links] = [useCluster(), useLinks()];
const isFile = cluster.status.origin === 'file';
const check = useFinding(() => props.id);
const alerts = usePages(
  'alerts',
  () => (isFile ? undefined : { finding: props.id, at: undefined, to: cluster.at }),
  5,
  { pollMs: 10_000 },
);
const silences = useSilences();

const asOf = useAsOf(() => check);
const latest = computed(() => alerts.list.data?.items[0]);
const fresh = computed(() => check.data?.finding);
const finding = computed(() => fresh.value ?? latest.value?.finding);
const covering = computed(() => (finding.value ? silences.covering(finding.value) : []));
/** A silence that reaches beyond the caller's namespaces is not listed, and only the alert tells of it. */
const isSilencedWidely = computed(
  () => silences.list.data && latest.value?.silencedBy.some((id) => !silences.list.data?.some((own) => own.id === id)),
);
const about = computed(() => {
  const outcome = check.data?.outcome;
  return finding.value ?? (outcome?.state === 'invalid-id' ? undefined : outcome);
});
</script>

<template>
  <PageLayout
    :title="about ? subjectNameOf(about) : 'Finding'"
    :kicker="about ? `Finding on a ${subjectKindOf(about)}` : id"
  >
    <template v-if="about" #actions>
      <UiButton v-if="fresh" icon="map" :to="links.onMap(findingSubject(fresh))">Show on the map</UiButton>
      <UiButton v-if="about.workload" icon="workload" :to="links.page(workloadSubject(about.workload))"
        >Workload</UiButton
      >
      <UiButton v-else-if="about.node" icon="node" :to="links.page(nodeSubject(about.node))">Node</UiButton>
      <SilenceButton v-if="finding && !isFile" :finding="finding" @added="silences.list.reload()" />
    </template>
    <PageColumns>
      <ResourceView v-slot="{ data: { finding: data, outcome } }" :resource="check" what="its causes and fixes">
        <template v-if="outcome">
          <FindingOutcome class="card" :outcome="outcome" :has-held="latest !== undefined">
            <template #actions>
              <UiButton
                v-if="latest"
                icon="clock"
                :to="links.page(findingSubject({ id }), { at: latest.firedAt ?? latest.startedAt })"
              >
                See it at {{ formatInstant(latest.firedAt ?? latest.startedAt) }}
              </UiButton>
              <UiButton v-else :to="links.to(['findings'])">All findings</UiButton>
            </template>
          </FindingOutcome>
          <UiSection v-if="latest" title="When it last alerted" class="card">
            <p class="soft wrap">{{ latest.finding.message }}</p>
          </UiSection>
        </template>
        <template v-else-if="data">
          <section class="card stack lead" aria-label="What is at risk">
            <p class="row tags">
              <UiTag :tone="data.severity === 'info' ? undefined : data.severity">{{
                SEVERITY_LABELS[data.severity]
              }}</UiTag>
              <UiTag v-if="isSilencedWidely || covering.some(({ state }) => state === 'active')">Silenced</UiTag>
              <a class="link small" :href="rulePageOf(data.rule)">About {{ data.rule }}</a>
            </p>
            <p class="summary wrap">{{ data.summary }}</p>
            <ul v-if="data.causes.length > 0" class="stack" aria-label="Causes">
              <li v-for="cause in data.causes" :key="cause.code + cause.message" class="cause">
                <UiTag :tone="cause.certain ? 'accent' : undefined">{{
                  cause.certain ? (cause.reconstructed ? 'Reconstructed' : 'Proven cause') : 'Inferred cause'
                }}</UiTag>
                <CauseText class="text" :cause="cause" />
              </li>
            </ul>
            <p v-else-if="data.message !== data.summary" class="soft wrap">{{ data.message }}</p>
          </section>
          <UiSection title="Fixes" class="card">
            <UiNote v-if="cluster.at && data.fixes.length > 0" severity="warning">
              These were checked against the past. Go back to live before you run one.
            </UiNote>
            <UiNote v-else-if="asOf && data.fixes.length > 0" severity="warning">
              These were checked against the cluster {{ asOf }}. It may have changed since.
            </UiNote>
            <ol v-if="data.fixes.length > 0">
              <FixCard
                v-for="(fix, index) in data.fixes"
                :key="fix.title"
                :fix="fix"
                :best="index === 0 && data.fixes.length > 1"
              />
            </ol>
            <p v-else class="soft">
              Bayplan has no fix that it could check.
              <a class="link" :href="rulePageOf(data.rule)">The rule's page</a> says what usually helps.
            </p>
          </UiSection>
        </template>
      </ResourceView>
      <template #side>
        <FindingEvidence v-if="fresh" :finding="fresh" />
        <UiSection v-if="isSilencedWidely || covering.length > 0" title="Silences" class="card">
          <p v-if="isSilencedWidely" class="soft">
            A silence that reaches beyond your namespaces covers it. Ask whoever runs the cluster.
          </p>
          <SilenceRows :silences="covering" hide-finding @ended="silences.list.reload()" />
        </UiSection>
        <UiSection title="Alert history" class="card">
          <NoHistory v-if="isFile" what="alerts" />
          <ResourceView v-else v-slot="{ data }" :resource="alerts.list" what="its alerts">
            <AlertRows v-if="latest" :alerts="data.items" :opened="latest.id" hide-subject />
            <p v-else class="soft">It has not alerted{{ cluster.at ? ' up to this instant' : '' }}.</p>
            <p v-if="data.more"><UiButton @click="alerts.showMore()">Show earlier</UiButton></p>
          </ResourceView>
        </UiSection>
      </template>
    </PageColumns>
  </PageLayout>
</template>

<style scoped>
.lead {
  gap: 12px;
  padding: 16px;
}
.tags {
  flex-wrap: wrap;
}
.summary {
  font-size: var(--text-lg);
  font-weight: 560;
}
.cause {
  display: flex;
  flex-wrap: wrap;
  align-items: baseline;
  gap: 4px 8px;
}
.cause > .text {
  flex: 1 1 240px;
}
</style>
