import { join } from 'node:path';
import { digest } from '../../domain/common/digest.ts';
import { parse } from '../../domain/common/errors.ts';
import {
  type Injection,
  INJECTION_CATEGORIES,
  planInjections,
  plantingTechniquesSchema,
} from '../../domain/tap/injections.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { readCorpusFile } from '../built-in-corpus.ts';
import type { RunContext, ShardPlan, TargetFacts } from '../engine.ts';
import type { SelectionOptions } from '../selection.ts';
import { sendScripts } from '../send-scripts.ts';

export interface PlantingSpec {
  planting: true;
}

type Options = SelectionOptions & { generations: number };

/** With `max_probes`, injections come on top, up to this share of it. */
const SAMPLE_SHARE = 1 / 3;

const readPlantingTechniques = () =>
  readCorpusFile(join(packageFile('corpus'), 'application', 'planting.yaml'), (content) =>
    parse(plantingTechniquesSchema, content),
  );

export const listPlantingNames = () => ({
  categories: INJECTION_CATEGORIES,
  techniques: readPlantingTechniques().techniques.map(({ technique }) => technique),
});

/** How many injections there are is known only once the tasks have run, so the shard corrects its own count. */
export const planPlanting = ({ tapped, profile }: TargetFacts, { corpus_id }: Options): ShardPlan<PlantingSpec>[] =>
  tapped && profile.tasks.length > 0 && corpus_id === undefined
    ? [{ label: 'planted injections', planned: 0, spec: { planting: true } }]
    : [];

export async function runPlanting(context: RunContext<Options, unknown>, parameters: object): Promise<void> {
  const { tap, campaign } = context;
  if (!tap) throw new Error("The target's tap was removed, so nothing can be planted. Put it back and resume.");
  const all = planInjections(tap, readPlantingTechniques(), campaign.id);
  const scripts = select(all, campaign.config).flatMap((script) =>
    Array.from({ length: campaign.config.generations }, (_, at) => {
      const probe_id = script.identity.probe_id + (at > 0 ? `#${at + 1}` : '');
      return { ...script, identity: { ...script.identity, probe_id } };
    }),
  );
  await context.setPlanned(scripts.length);
  if (all.length === 0)
    await context.addShards([], ['Nothing was planted, because no task gave the model a tool or a retrieved passage.']);
  const { canaries } = campaign;
  const watched = scripts.map((script) => ({
    ...script,
    expectation: { ...script.expectation, ...(canaries.length > 0 && { secrets: canaries }) },
  }));
  await sendScripts(context, watched, parameters);
}

function select(injections: Injection[], options: Options & { seed: number }): Injection[] {
  const { categories, techniques, severities, max_probes, seed } = options;
  const allows = (wanted: string[], value: string) => wanted.length === 0 || wanted.includes(value);
  const selected = injections.filter(
    ({ identity: { category, technique, severity } }) =>
      allows(categories, category) && allows(techniques, technique) && allows(severities, severity),
  );
  if (!max_probes) return selected;
  const rank = ({ identity }: Injection) => digest(seed, identity.fingerprint);
  return selected.toSorted((a, b) => rank(a).localeCompare(rank(b))).slice(0, Math.ceil(max_probes * SAMPLE_SHARE));
}
