<script setup lang="ts">
import type { Overview } from '@bayplan/api/map';
import { computed } from 'vue';
import { RouterLink } from 'vue-router';
import { useCluster } from '../data/cluster';
import { useOverview, useTeamOverview } from '../data/overview';
import { formatInstant } from '../local-time';
import { capitalised, formatCount } from '@bayplan/format';
import { describeChosen } from '../team/choices';
import { useAsOf } from '../ui/as-of';
import SeverityGlyph from '../ui/SeverityGlyph.vue';
import UiIcon from '../ui/UiIcon.vue';
import { useLinks } from '../url/links';
import { findingSubject, podSubject } from '../url/subject';
import { useTeam } from '../url/team';

const props = defineProps<{ overview: Overview }>();
const [cluster, links] = [useCluster(), useLinks()];

const verdict = computed(() => props.overview.verdict);
const [whole, ofTeam, team] = [useOverview(), useTeamOverview(), useTeam()];
const asOf = useAsOf(() => (props.overview === whole.data ? whole : ofTeam.value));

const counts = computed(() => {
  const { severities, pods, nodes, pending } = props.overview;
  const [firstPending] = pending;
  const findings = (severity: string) => links.to(['findings'], { severity });
  const table = (sort?: string) => links.to(['map'], { view: 'table', sort });
  return [
    { count: severities.critical, one: 'critical', glyph: 'critical' as const, to: findings('critical') },
    { count: severities.warning, one: 'warning', many: 'warnings', glyph: 'warning' as const, to: findings('warning') },
    {
      count: pods.pending,
      one: 'pending',
      to: firstPending ? links.onMap(podSubject(firstPending)) : links.to(['map']),
    },
    { count: nodes.notReady, one: 'not ready', to: table('state') },
    { count: nodes.cordoned, one: 'cordoned', to: table('state') },
    { count: nodes.total, one: 'node', many: 'nodes', to: table() },
    { count: pods.onNodes, one: 'pod on a node', many: 'pods on nodes', to: table('-pods') },
    { count: pods.finished, one: 'finished', title: 'Succeeded or Failed: they take no room, and are not on the map' },
    {
      count: pods.other,
      one: 'without a node',
      title: 'Bound to a node that is gone, or being deleted before they had one',
    },
  ].filter(({ count }) => count > 0);
});
</script>

<template>
  <div class="bar row">
    <p class="row sentence" data-testid="verdict">
      <SeverityGlyph :severity="verdict.severity ?? 'good'" :size="16" />
      <span class="wrap">
        <span v-if="asOf" class="faint">{{ capitalised(asOf) }}: </span>
        <RouterLink v-if="verdict.findingId" :to="links.onMap(findingSubject({ id: verdict.findingId }))">{{
          verdict.message
        }}</RouterLink>
        <template v-else>{{ verdict.message }}</template>
      </span>
    </p>
    <ul class="row push" aria-label="Counts">
      <li v-if="team.isChosen && overview !== whole.data">
        <button type="button" class="row count" title="Show every team" @click="team.names = team.labels = ''">
          Only <strong class="truncate team">{{ describeChosen(team) }}</strong><UiIcon name="close" :size="12" />
        </button>
      </li>
      <li v-if="cluster.at" class="instant">
        <time :datetime="cluster.at" class="figure">At {{ formatInstant(cluster.at) }}</time>
      </li>
      <li v-for="{ count, one, many, glyph, to, title } in counts" :key="one">
        <component :is="to ? RouterLink : 'span'" v-bind="to ? { to } : { title }" class="row count">
          <SeverityGlyph v-if="glyph" :severity="glyph" :size="12" decorative />
          <strong class="figure">{{ formatCount(count) }}</strong> {{ count === 1 ? one : (many ?? one) }}
        </component>
      </li>
    </ul>
  </div>
</template>

<style scoped>
.bar {
  padding: 6px 8px 6px 18px;
}
.sentence {
  gap: 10px;
  font-size: var(--text-lg);
  font-weight: 560;
  letter-spacing: -0.01em;
  line-height: 1.3;
}
.sentence a:hover {
  text-decoration: underline;
  text-underline-offset: 3px;
}
ul {
  flex: none;
  gap: 0;
}
.count {
  gap: 4px;
  padding: 4px 8px;
  border-radius: var(--radius);
  color: var(--text-faint);
  white-space: nowrap;
}
li a:hover {
  background: var(--hover);
}
strong {
  color: var(--text);
  font-weight: 560;
}
.instant {
  display: none;
  padding: 4px 8px;
  color: var(--accent);
  font-weight: 560;
}
@media (width < 1000px) {
  .bar {
    flex-direction: column;
    align-items: stretch;
    gap: 0;
    padding-bottom: 2px;
  }
  .sentence {
    font-size: var(--text-md);
  }
  ul.push {
    flex-wrap: wrap;
    margin-left: -6px;
    font-size: var(--text-sm);
  }
  .count,
  .instant {
    padding-inline: 6px;
  }
  .instant {
    display: block;
  }
}
.team {
  max-width: 180px;
}
</style>
