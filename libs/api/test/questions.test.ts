import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { QUESTION_NAMES, questionNamed } from '../src/questions';
import { routeOf, urlOf } from '../src/routes';

const manual = readFileSync('docs/api.md', 'utf8').replaceAll('WORKLOAD', 'workloads/{namespace}/{kind}/{name}');

describe.each(QUESTION_NAMES)('%s', (name) => {
  const { query, answer, role, scope, tag } = questionNamed(name);
  const { method, path, isOfCluster } = routeOf(name);

  it('refuses a parameter that it does not know, and has no two of one name', () => {
    const issues = query?.safeParse({ mistyped: 'x' }).error?.issues ?? [];
    expect(issues.some(({ code }) => code === 'unrecognized_keys')).toBe(query !== undefined);
    expect(Object.keys(query?.shape ?? {}).filter((key) => key === 'body' || path.includes(`{${key}}`))).toEqual([]);
  });

  it('has a role and a scope that go with its path', () => {
    const faults = [
      isOfCluster && scope === 'caller' && 'it is about a cluster, so its scope cannot be caller',
      role === 'anyone' && scope !== 'caller' && 'anyone may ask it, so it must say nothing about a cluster',
      scope === 'namespace' && !path.includes('{namespace}') && 'its path has no namespace for the router to check',
      scope === 'finding' && !path.endsWith('findings/{id}') && "its path has no finding's ID for the router to check",
      !isOfCluster &&
        scope &&
        !['caller', 'clusters'].includes(scope) &&
        'the router knows of no cluster to narrow it to',
      scope === 'cluster' &&
        /"(namespaces?|workload|pod)":/.test(JSON.stringify(z.toJSONSchema(answer))) &&
        'its answer names things of namespaces',
      path.includes('{namespace}') && scope !== 'namespace' && 'its path has a namespace, so that is its scope',
    ];
    expect(faults.filter(Boolean)).toEqual([]);
  });

  it("is in docs/api.md, unless it is only the dashboard's", () => {
    const shown = `\`${method} ${name.split(' ').at(-1).replace(/^\//, '')}\``;
    expect(tag === 'Dashboard' || manual.includes(shown), shown).toBe(true);
  });
});

it('lets a viewer change nothing', () => {
  const open = QUESTION_NAMES.filter((name) => routeOf(name).method !== 'GET' && questionNamed(name).role === 'viewer');
  expect(open).toEqual(['POST simulations', 'POST lint']);
});

it.each([
  ['/me', {}, 'api/v1/me'],
  ['DELETE silences/{id}', { cluster: 'a/b', id: '1' }, 'api/v1/clusters/a%2Fb/silences/1'],
  ['pods', { cluster: 'a', search: 'x&y', at: undefined, limit: 5 }, 'api/v1/clusters/a/pods?search=x%26y&limit=5'],
])('asks %s with %j at %s', (name, parameters, url) => {
  expect(urlOf(name, parameters)).toBe(url);
});
