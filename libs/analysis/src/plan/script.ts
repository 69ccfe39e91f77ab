// A plan as a POSIX shell script. Every name is a quoted argument, and none is in a comment, where a line break would end it.
import { objectKey } from '@bayplan/cluster';
import { counted, kubectlCommand, shellQuote, type KubectlTarget } from '@bayplan/format';
import { resourceOf } from '../edits';
import type { Expectation, Expectations } from './expectations';

export interface ScriptStep extends Expectations {
  readonly title: string;
  readonly command: string;
  readonly warnings: readonly string[];
}

const FUNCTIONS = String.raw`stop() {
  printf 'Stopped at step %s: %s\nMake a new plan from the cluster as it is now.\n' "$step" "$1" >&2
  exit 1
}

# NUMBER TITLE
begin() {
  step=$1
  printf '\nStep %s of %s: %s\n' "$step" "$steps" "$2"
}

# WHAT WANTED ARGUMENTS-OF-GET
expect() {
  what=$1 wanted=$2
  shift 2
  found=$(kube get "$@") || stop "$what cannot be read."
  [ "$found" = "$wanted" ] || stop "$what is '$found', and the plan expects '$wanted'."
}

# NAMESPACE SELECTOR. A line for each pod that has not finished: its UID, its node, whether it is Ready, and when it ends.
pods() {
  kube -n "$1" get pods -l "$2" --field-selector='status.phase!=Succeeded,status.phase!=Failed' -o \
    'jsonpath={range .items[*]}{.metadata.uid}|{.spec.nodeName}|{.status.conditions[?(@.type=="Ready")].status}|{.metadata.deletionTimestamp}{"\n"}{end}'
}

# CHECK ARGUMENTS. The check leaves what it saw in $found.
wait_until() {
  deadline=$(($(date +%s) + WAIT_SECONDS))
  until "$@"; do
    [ "$(date +%s)" -lt "$deadline" ] || stop "after $WAIT_SECONDS seconds, $found."
    sleep 1
  done
}

# POD PATH EVICTION. It is a dry run, which asks the disruption budgets and removes nothing.
evictable() {
  found=$(printf '%s' "$3" | kube create --raw "$2?dryRun=All" -f - 2>&1) && return
  found="the pod $1 may not be evicted ($found)"
  return 1
}

# WORKLOAD NAMESPACE SELECTOR LEAST-READY MOST
settled() {
  found="the pods of $1 cannot be read"
  lines=$(pods "$2" "$3") || return 1
  all=$(printf '%s' "$lines" | grep -c '|') ready=$(printf '%s' "$lines" | grep -c '|True|$')
  found="$1 has $ready of $all pods Ready, and the plan expects $4 of $5"
  [ "$ready" -ge "$4" ] && [ "$all" -le "$5" ]
}

# WORKLOAD NAMESPACE SELECTOR
note_pods() {
  old=$(pods "$2" "$3") || stop "the pods of $1 cannot be read."
  old=$(printf '%s\n' "$old" | cut -d '|' -f 1)
}

# WORKLOAD NAMESPACE SELECTOR
replaced() {
  found="$1 still has pods from before the step"
  lines=$(pods "$2" "$3") || return 1
  [ -z "$old" ] || ! printf '%s\n' "$lines" | grep -qF -e "$old"
}

# WORKLOAD NAMESPACE SELECTOR MOST [NODE-TEMPLATE]. Without a template that prints a node's domain, the domains are nodes.
expect_spread() {
  lines=$(pods "$2" "$3") || stop "the pods of $1 cannot be read."
  domains=$(printf '%s\n' "$lines" | grep '|True|$' | cut -d '|' -f 2)
  if [ $# -gt 4 ]; then
    domains=$(for node in $domains; do kube get node "$node" -o "go-template=$5" || exit 1; done) ||
      stop "the nodes of $1 cannot be read."
  fi
  fullest=$(printf '%s\n' "$domains" | sort | uniq -c | sort -rn | awk 'NR == 1 { print $1, $2 }')
  [ "$(printf '%s' "$fullest" | cut -d ' ' -f 1)" -le "$4" ] ||
    stop "$1 has more than $4 of its replicas in one place (replicas and place: $fullest)."
}`;

const call = (...words: (string | number)[]) => words.map((word) => shellQuote(String(word))).join(' ');

const podsArguments = ({ workload, selector }: Extract<Expectation, { selector: string }>) => [
  objectKey(workload),
  workload.namespace,
  selector,
];

function lineOf(expected: Expectation): string {
  switch (expected.type) {
    case 'field': {
      const { object, what, template, value } = expected;
      const { namespace, kind, name } = object;
      const label = `the ${what} of the ${kind} ${namespace ? objectKey(object) : name}`;
      const scope = namespace ? ['-n', namespace] : [];
      return call('expect', label, value, ...scope, resourceOf(kind), name, '-o', `jsonpath=${template}`);
    }
    case 'evictable': {
      const { namespace, name } = expected.pod;
      const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/eviction`;
      const eviction = {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name },
        deleteOptions: { dryRun: ['All'] },
      };
      return call('wait_until', 'evictable', objectKey(expected.pod), path, JSON.stringify(eviction));
    }
    case 'replaced':
      return call('wait_until', 'replaced', ...podsArguments(expected));
    case 'settled':
      return call('wait_until', 'settled', ...podsArguments(expected), expected.ready, expected.most);
    case 'spread': {
      const template = expected.label ? [`{{println (index .metadata.labels ${JSON.stringify(expected.label)})}}`] : [];
      return call('expect_spread', ...podsArguments(expected), expected.most, ...template);
    }
    case 'rolled-out': {
      const { namespace, kind, name } = expected.workload;
      const status = call('kube', '-n', namespace, 'rollout', 'status', resourceOf(kind), name);
      return `${status} --timeout="$WAIT_SECONDS"s || stop 'the rollout did not finish.'`;
    }
  }
}

function linesOf({ title, command, warnings, before, after }: ScriptStep, index: number): string {
  return [
    call('begin', index + 1, title),
    ...warnings.map((warning) => call('printf', 'Beware: %s\\n', warning)),
    ...before.map(lineOf),
    ...after.flatMap((each) => (each.type === 'replaced' ? call('note_pods', ...podsArguments(each)) : [])),
    `${command} || stop 'its command failed.'`,
    ...after.map(lineOf),
  ].join('\n');
}

/** `checkedAt` is in RFC 3339. */
export function scriptOf(steps: readonly ScriptStep[], checkedAt: string, target: KubectlTarget | undefined): string {
  const heading = `#!/bin/sh\n# A plan of ${counted(steps.length, 'step')} by Bayplan, checked against the cluster as it was at ${checkedAt}.`;
  if (steps.length === 0) return `${heading}\necho 'The plan has no steps.'\n`;
  const parts = [
    `${heading}
# Each step checks the cluster, makes one change, and waits for the pods. It stops at anything unexpected.
# Set WAIT_SECONDS to wait longer than ten minutes for a step.
set -fu
WAIT_SECONDS=\${WAIT_SECONDS:-600}
steps=${steps.length}

case $WAIT_SECONDS in *[!0-9]* | 0*)
  echo 'WAIT_SECONDS must be a whole number above 0.' >&2
  exit 2
esac

kube() { ${kubectlCommand(target)} "$@"; }`,
    FUNCTIONS,
    ...steps.map(linesOf),
    String.raw`printf '\nEvery step is done.\n'`,
  ];
  return `${parts.join('\n\n')}\n`;
}
