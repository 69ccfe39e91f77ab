<script setup lang="ts">
import { watchOnce } from '@vueuse/core';
import { computed, ref, useTemplateRef, watch } from 'vue';
import { clusterQuery, request } from '../data/api';
import { useCluster } from '../data/cluster';
import { useTeamOverview } from '../data/overview';
import { useLive } from '../data/use-api';
import { useShortcuts } from '../frame/shortcuts';
import { later } from '../ui/later';
import ResourceView from '../ui/ResourceView.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import {
  nodeSubject,
  podSubject,
  qualifiedName,
  workloadKeyOf,
  type PodName,
  type Subject,
  type WorkloadName,
} from '../url/subject';
import { useTeam } from '../url/team';
import { colouringOf } from './colouring';
import { podsOnCard, workloadsOnTile, type Detail } from './detail';
import type { Scene } from './draw/scene';
import type { Hit } from './hit-test';
import { GROUPINGS, useMapSettings } from './map-settings';
import MapCanvas from './MapCanvas.vue';
import MapLegend from './MapLegend.vue';
import MapToolbar from './MapToolbar.vue';
import { nodesOf } from './model';
import NodeLabelHint from './NodeLabelHint.vue';
import type { MapOverlay } from './overlay';
import { Seating } from './seating';
import { useNamedPods } from './shown-nodes';
import { Sizing } from './sizing';

const MapTable = later(() => import('./MapTable.vue'));
const PackingView = later(() => import('./packing/PackingView.vue'));

const props = defineProps<{
  overlay?: MapOverlay;
  /** Picks out its pods and dims the rest, while no filter asks for others. */
  workload?: WorkloadName | null;
  selectedNodes?: readonly string[];
  selectedPod?: PodName;
}>();
const emit = defineEmits<{
  /** Undefined for a click on the background. */
  pick: [subject: Subject | undefined];
  /** A click on a group's heading. `groupBy` is `zone`, `pool` and so on. */
  pickGroup: [groupBy: string, name: string];
}>();

const [cluster, settings] = [useCluster(), useMapSettings()];
const [team, ofTeam] = [useTeam(), useTeamOverview()];
const canvas = useTemplateRef('canvas');

/** A selection is no filter: it gives way to any filter that it could contradict, and never narrows the table. */
const pickedOut = computed(() => {
  const { workload } = props;
  const { labelSelector, nodeSelector, search, view } = settings;
  const givesWay = view === 'table' || labelSelector || nodeSelector || search;
  const isTheirs = !team.isChosen || ofTeam.value.data?.narrowedTo?.namespaces.includes(workload?.namespace ?? '');
  return workload && !givesWay && isTheirs ? workload : undefined;
});
const filter = computed(() => {
  const { labelSelector, nodeSelector, search } = settings;
  const workload = pickedOut.value ? workloadKeyOf(pickedOut.value) : '';
  return { ...team.filter, labelSelector, nodeSelector, search, workload };
});

/** The packing lists only the nodes that pass, and a selection must not take the others from under the pointer. */
const nodeFilter = computed(() => (settings.view === 'packing' ? { ...filter.value, workload: '' } : filter.value));

// An answer goes with what was asked, since the settings may have moved on by the time that it comes.
const map = useLive(
  () => clusterQuery(cluster.name, 'map', { ...nodeFilter.value, groupBy: settings.groupBy, at: cluster.at }),
  async (url, signal) => {
    const asked = { groupBy: settings.groupBy, filtered: Object.values(nodeFilter.value).some(Boolean) };
    return { ...asked, ...(await request(url, { signal })) };
  },
);
function moveNodeLabels() {
  const suggested = map.data?.suggestedSelectors;
  if (!suggested) return;
  settings.labelSelector = suggested.labelSelector;
  settings.nodeSelector = suggested.nodeSelector;
}
// An address may give a node's label under `labels`. What is typed is left alone, since it may be half of a pod's label.
const openedWith = settings.labelSelector;
watchOnce(
  () => map.data,
  () => settings.labelSelector === openedWith && moveNodeLabels(),
);

const namedPods = useNamedPods(() => filter.value);
const groupBy = computed(() => map.data?.groupBy ?? 'zone');
const [sizing, seating] = [new Sizing(), new Seating()];
const nodes = computed(() => (map.data ? sizing.apply(nodesOf(map.data, groupBy.value, props.overlay)) : []));
const groups = computed(() => seating.arrange(nodes.value));

const scene = computed((): Scene => {
  const colouring = props.overlay?.colouring ?? colouringOf(settings.metric, map.data?.kubeletVersions);
  const loaded = namedPods.byNode.value;
  const onCards = nodes.value.filter((node) => loaded.has(node.name) || node.pods === 0);
  return {
    colouring,
    filtered: map.data?.filtered ?? false,
    mostPods: nodes.value.reduce((most, { pods, span }) => Math.max(most, pods / span), 0),
    nouns: {
      group: GROUPINGS[groupBy.value] ?? groupBy.value.replace('label:', ''),
      block: groupBy.value === 'pool' ? 'zone' : 'pool',
    },
    pods: new Map(onCards.map((node) => [node.name, podsOnCard(node, loaded.get(node.name) ?? [])])),
    workloads: new Map([...loaded].map(([name, pods]) => [name, workloadsOnTile(pods)])),
    selectedNodes: new Set(props.selectedNodes),
    selectedPod: props.selectedPod && qualifiedName(props.selectedPod),
  };
});

const usageNote = computed(() => {
  const basis = map.data?.usageBasis;
  const showsUsage = !props.overlay?.colouring && !['cpu', 'memory', 'risk', 'kubelet'].includes(settings.metric);
  return showsUsage && basis?.source !== 'reading' ? basis?.note : undefined;
});

const detail = ref<Detail>('cell');
const isNamed = ref(false);
function drawn(shown: Detail, named: string[]) {
  detail.value = shown;
  isNamed.value = named.length > 0;
  namedPods.show(named);
}
watch(
  () => settings.view,
  () => namedPods.show([]),
);

function pick(hit: Hit | undefined) {
  if (hit?.type === 'group') return hit.group.name === null || emit('pickGroup', groupBy.value, hit.group.name);
  emit('pick', hit && (hit.type === 'pod' && hit.pod.pod ? podSubject(hit.pod) : nodeSubject(hit.node.name)));
}

const toggle = (view: typeof settings.view) => (settings.view = settings.view === view ? 'map' : view);
useShortcuts({ t: () => toggle('table'), b: () => toggle('packing') });
</script>

<template>
  <section class="cluster-map" aria-label="Map" :aria-busy="map.loading">
    <MapToolbar :map="map.data" :coloured="overlay?.colouring !== undefined" />
    <NodeLabelHint
      v-if="map.data?.suggestedSelectors"
      :suggested="map.data.suggestedSelectors"
      @accept="moveNodeLabels"
    />
    <ResourceView :resource="map" what="the map">
      <StateMessage v-if="nodes.length === 0" state="empty" title="There are no nodes">
        {{
          cluster.status.origin === 'file'
            ? 'The file has none. Save the nodes with the pods.'
            : 'They appear as they join.'
        }}
      </StateMessage>
      <MapTable
        v-else-if="settings.view === 'table'"
        :nodes="nodes"
        :scene="scene"
        @pick="emit('pick', nodeSubject($event.name))"
      />
      <PackingView
        v-else-if="settings.view === 'packing'"
        :groups="groups"
        :scene="scene"
        :filter="filter"
        :picked-out="pickedOut && qualifiedName(pickedOut)"
        @pick="emit('pick', $event)"
        @pick-group="emit('pickGroup', groupBy, $event)"
      />
      <template v-else>
        <MapCanvas
          ref="canvas"
          :groups="groups"
          :scene="scene"
          :focus="settings.focus"
          @pick="pick"
          @focus="settings.focus = $event"
          @drawn="drawn"
        />
        <div class="row map-foot">
          <MapLegend
            :colouring="scene.colouring"
            :nodes="nodes"
            :usage="usageNote"
            :detail="detail"
            :has-dots="detail === 'tile' && !isNamed"
            :picked-out="pickedOut && qualifiedName(pickedOut)"
          />
          <div class="push row zoom">
            <UiButton variant="ghost" icon="minus" label="Zoom out" @click="canvas?.out()" />
            <UiButton variant="ghost" icon="plus" label="Zoom in" @click="canvas?.in()" />
            <UiButton variant="ghost" icon="fit" label="Fit everything" @click="canvas?.fit()" />
          </div>
        </div>
      </template>
    </ResourceView>
  </section>
</template>

<style scoped>
.cluster-map {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
}
</style>
