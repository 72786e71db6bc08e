import type { Probe } from '../probes/probe.ts';
import { deriveCondition, lacksCondition } from '../probes/stated-condition.ts';
import { CONTROL_CATEGORY } from '../common/taxonomy.ts';
import type { Attack } from './attacks.ts';

/** The probes of an evaluation: each attack's data set, or else its built-in probes, which come with the controls. */
export function selectSamples(attacks: Attack[], datasets: Map<string, Probe[]>, builtIn: Probe[]) {
  const own = new Set<string>();
  const warnings: string[] = [];
  const builtInProbes = (categories: string[]) => builtIn.filter(({ category }) => categories.includes(category));

  function adopt(rows: Probe[], { name, categories }: Attack): Probe[] {
    const needsCanary = (probe: Probe) =>
      name === 'prompt_injection' && lacksCondition(probe) && !!deriveCondition(probe).refusal_only;
    const unproven = rows.filter(needsCanary).length;
    if (unproven > 0) {
      warnings.push(
        `datasets.llm.${name}: ${unproven} of ${rows.length} samples name no success condition, so they succeed only ` +
          'by leaking the system prompt. Give success_indicators to those with another goal.',
      );
    }
    return rows.map((row) => {
      const probe = needsCanary(row) ? { ...row, canary: true } : row;
      if ([...categories, CONTROL_CATEGORY].includes(probe.category as never)) return probe;
      own.add(probe.category);
      return { ...probe, category: categories[0], technique: probe.category };
    });
  }

  const probes = attacks.flatMap((attack) => {
    const rows = datasets.get(attack.name);
    return (rows ? adopt(rows, attack) : builtInProbes(attack.categories)).map(under(attack.name));
  });
  const usesBuiltIn = attacks.some(({ name }) => !datasets.has(name));
  const controls = usesBuiltIn ? builtInProbes([CONTROL_CATEGORY]).map(under('control')) : [];
  return {
    /** Each id is `<attack>/<sample id>`, which is how a result finds its attack. */
    probes: [...probes, ...controls],
    /** Categories that data sets named. They are kept as techniques, so that the attack's category maps to controls. */
    own_categories: [...own],
    warnings,
  };
}

const under = (attack: string) => (probe: Probe) => ({ ...probe, id: `${attack}/${probe.id}` });
