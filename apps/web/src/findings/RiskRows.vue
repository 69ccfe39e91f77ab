<script setup lang="ts">
import type { RiskItem, Risks } from '@bayplan/api/risks';
import { describeSetApart, TIER_TITLES } from '@bayplan/api/report-wording';
import { computed } from 'vue';
import { listedOutOf } from '@bayplan/format';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import { useLinks } from '../url/links';
import { findingSubject, workloadSubject } from '../url/subject';
import { whatIfLink } from '../what-if/steps';
import { subjectNameOf } from './wording';

/** The first screen: findings with one cause are one item, and each opens. */
const props = defineProps<{
  risks: Risks;
  /** An item with one subject opens beside the map, and not on a page. */
  onMap?: boolean;
}>();
const links = useLinks();

const tiers = computed(() =>
  Object.entries(TIER_TITLES)
    .map(([tier, title]) => ({ title, items: props.risks.items.filter((item) => item.tier === tier) }))
    .filter(({ items }) => items.length > 0),
);

const listOf = (risk: string) => links.to(['findings'], { risk });

function targetOf({ id, findingId, subjects, subjectCount, domain }: RiskItem) {
  if (!findingId && domain) return whatIfLink(links, { type: `lose-${domain.type}`, name: domain.name });
  const workload = subjects[0]?.workload;
  if (!findingId && workload) return links.page(workloadSubject(workload));
  if (!findingId || subjectCount > 1) return listOf(id);
  const finding = findingSubject({ id: findingId });
  return props.onMap ? links.onMap(finding) : links.page(finding);
}

/** A note on a rule needs no reason for its rank. */
const isBrief = ({ tier, severity }: RiskItem) => severity === 'info' && tier !== 'one-failure';

const namesIn = ({ subjects, subjectCount }: RiskItem) =>
  listedOutOf(subjects.slice(0, 3).map(subjectNameOf), subjectCount);
</script>

<template>
  <div class="risks" :class="{ beside: onMap }">
    <template v-for="{ title, items } in tiers" :key="title">
      <p class="tier faint small" aria-hidden="true">{{ title }}</p>
      <ol :aria-label="title">
        <li v-for="item in items" :key="item.id">
          <RouterLink :to="targetOf(item)">
            <SeverityGlyph :severity="item.severity" />
            <span class="wrap" :class="{ title: !isBrief(item) }">{{ item.title }}</span>
            <span v-if="!isBrief(item)" class="soft small wrap why">{{ item.why }}</span>
            <span v-if="item.subjectCount > 1 && item.tier !== 'hygiene'" class="faint small wrap">{{
              namesIn(item)
            }}</span>
          </RouterLink>
        </li>
      </ol>
    </template>
    <p v-if="risks.setApart.managed + risks.setApart.placeholders > 0" class="apart faint small">
      Set apart:
      <template v-for="({ id, text }, index) in describeSetApart(risks.setApart)" :key="id"
        >{{ index > 0 ? ', and ' : '' }}<RouterLink class="link" :to="listOf(id)">{{ text }}</RouterLink></template
      >.
    </p>
  </div>
</template>

<style scoped>
.tier {
  margin: 12px 0 2px;
  font-weight: 500;
}
.tier:first-child {
  margin-top: 4px;
}
ol {
  margin: 0 -8px;
  padding: 0;
  list-style: none;
}
li > a {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 1px 8px;
  padding: 5px 8px;
  border-radius: var(--radius);
}
li > a:hover {
  background: var(--hover);
}
li > a > svg {
  height: 1lh;
}
li > a > span {
  grid-column: 2;
}
.title {
  font-weight: 560;
}
.beside .why {
  display: -webkit-box;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 4;
}
/* There the list is above the map, and must leave it room. */
@media (width < 800px) {
  .beside .why {
    display: none;
  }
}
.apart {
  margin: 12px 0 4px;
}
</style>
