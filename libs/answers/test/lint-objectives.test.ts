import { describe, expect, it } from 'vitest';
import { controller, deployed, needs } from '@bayplan/cluster/testing';
import { against, ALONE, APART, failing, linted, NEW_IMAGE, ON_EACH, running, told, web } from './linting';

describe('objectives', () => {
  const objectives = [{ name: 'tier-1', survive: 'zone' }];
  const options = { ...against(running(ON_EACH, APART)), objectives };

  it('are broken by a single replica', async () => {
    const { findings } = await linted([web(1, APART)], options);
    expect(findings[0]).toMatchObject({
      rule: 'objective-missed',
      severity: 'critical',
      location: { field: 'spec.replicas' },
    });
  });

  it('are broken for another workload whose spare room is taken', async () => {
    const api = deployed('api', ['a1', 'b1'], { podSpec: needs('2') });
    const settings = { ...against(api), objectives: [{ ...objectives[0], selector: 'app=api' }] };
    const { findings } = await linted(
      [
        web(3, { ...ALONE, ...needs('1500m') }, { strategy: { type: 'Recreate' } }),
        controller('Deployment', 'big', { podSpec: needs('1') }),
      ],
      settings,
    );
    expect(findings.map(({ id }) => id).join()).toMatch(/objective-missed.*api/);
  });

  it('are told where a workload that fell short of one would now go down', async () => {
    const short = { ...against(running(ON_EACH, ALONE)), objectives };
    expect(await failing([web(1, ALONE)], short)).toEqual(['objective-missed web']);
  });

  it('hold through a new image', async () => {
    expect(await told([web(3, { ...APART, ...NEW_IMAGE })], options)).toEqual([]);
  });

  it('that were missed before are not told', async () => {
    expect(await failing([web(1, NEW_IMAGE)], { ...against(running(['a1'])), objectives })).toEqual([]);
  });
});
