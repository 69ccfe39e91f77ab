import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { BayplanServer } from './support';

describe('a silence', () => {
  let server;
  beforeAll(async () => {
    server = await BayplanServer.start({ args: ['--demo'] });
    await server.until('alerts', async () => (await server.all('alerts', { state: 'firing' })).length > 0);
  });
  afterAll(() => server?.stop());

  // The demo keeps changing, so two of its answers agree only where nothing happened between them.
  const onceStill = (compare) => vi.waitFor(compare, { timeout: 20_000 });
  const add = (match) => server.post('silences', { match, duration: '1h', comment: 'Moving' });

  it.each([
    [{ namespace: 'pay*' }],
    [{ namespace: 'nowhere, payments' }],
    [{ namespace: ['nowhere', 'payments'], rule: ['unschedulable', '*-colocation'] }],
    [{ workload: 'payments/*' }],
    [{ workload: '*/Deployment/checkout' }],
    [{ finding: 'node-colocation:payments:*' }],
    [{ pool: ['payments', 'nowhere'] }],
  ])('for %j covers the alerts that its preview shows', async (match) => {
    const { id, fault, match: stored } = await add(match);
    onTestFinished(() => server.fetch(`silences/${id}`, { method: 'DELETE' }));
    await onceStill(async () => {
      const preview = await server.get('silences/preview', stored);
      const open = await server.all('alerts', { state: 'open' });
      const covered = open.filter(({ silencedBy }) => silencedBy.includes(id)).map(({ finding }) => finding.id);
      expect(fault).toBeNull();
      expect(covered).toContain('node-colocation:payments:Deployment:checkout');
      expect(covered.length).toBeLessThan(open.length);
      expect(
        preview.items
          .filter(({ hasAlert }) => hasAlert)
          .map((finding) => finding.id)
          .sort(),
      ).toEqual(covered.sort());
      expect(preview).toMatchObject({ alerts: covered.length, namespaces: match.namespace ? ['payments'] : null });
    });
  });

  it('below a severity covers the alerts that are less severe', async () => {
    const { id } = await add({ below: 'critical' });
    const open = await server.all('alerts', { state: 'firing' });
    await server.fetch(`silences/${id}`, { method: 'DELETE' });
    const covered = new Set(open.map(({ severity, silencedBy }) => `${severity} ${silencedBy.includes(id)}`));
    expect([...covered].sort()).toEqual(['critical false', 'warning true']);
  });

  it('may be for a namespace that does not exist yet, which its preview shows', async () => {
    expect(await server.get('silences/preview', { namespace: 'dev-*' })).toMatchObject({ namespaces: [], findings: 0 });
    expect(await add({ namespace: 'dev-*' })).toMatchObject({ state: 'active', match: { namespace: 'dev-*' } });
  });

  it.each([
    [{ namespace: 'Pay' }, /namespace: .*Pay.* can never match: a namespace has no capital letters/],
    [{ namespace: 'shop,Pay' }, /Pay.* can never match/],
    [{ namespace: 'dev-.*' }, /only letters, digits and dashes/],
    [{ namespace: 'pay shop' }, /commas between names/],
    [{ namespace: 'pay,' }, /each side of a comma/],
    [{ rule: 'colocation' }, /rule: .*the rules are node-colocation/],
    [{ rule: 'cluster-stale', namespace: 'shop' }, /have no namespace/],
    [{ workload: 'shop/web' }, /NAMESPACE\/KIND\/NAME/],
    [{ workload: 'shop/deployment/web' }, /capital letter/],
    [{ workload: 'shop/Statefulset/db' }, /written StatefulSet/],
    [{ workload: 'shop/Deployment/Web' }, /only small letters/],
    [{ workload: 'shop/Deployment/web', namespace: 'pay*' }, /another namespace/],
    [{ pool: 'blue green' }, /pool: .*commas between names/],
    [{ pool: 'blue', rule: 'cluster-stale' }, /about no pool/],
    [{ below: 'info' }, /below: /],
    [{ finding: 'web' }, /RULE:NAMESPACE:KIND:NAME/],
    [{ finding: 'spot-only:shop:Deployment:web', rule: '*-colocation' }, /another rule/],
  ])('for %j is refused, and so is its preview', async (match, cause) => {
    await expect(add(match)).rejects.toThrow(cause);
    await expect(server.get('silences/preview', match)).rejects.toThrow(cause);
  });

  it('for an empty list is refused, since it would pass for the whole cluster', async () => {
    await expect(add({ namespace: [] })).rejects.toThrow(/400.*namespace/);
  });

  it('can be made for any finding, by its ID or its workload', async () => {
    await onceStill(async () => {
      for (const { id, workload } of await server.all('findings')) {
        const match = {
          finding: id,
          ...(workload && { workload: `${workload.namespace}/${workload.kind}/${workload.name}` }),
        };
        expect((await server.get('silences/preview', match)).findings, id).toBe(1);
      }
    });
  });
});
