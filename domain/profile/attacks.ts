import { z } from 'zod';
import { parse } from '../common/errors.ts';
import { CONTROL_CATEGORY } from '../common/taxonomy.ts';
import { CANARY_MARK, type Probe, probeSchema } from '../probes/probe.ts';
import { fillTemplate, placeholdersIn } from '../targets/template.ts';
import { isEmptyProfile, type Profile } from './profile.ts';
import { type Subject, type SubjectKind, SUBJECTS } from './subjects.ts';

/** How the general probes of one category are reworded for an application. */
export const recastSchema = z.strictObject({
  needs: z.literal('purpose').optional(),
  only: z.array(z.string()).optional(),
  except: z.array(z.string()).default([]),
  replace: z.record(z.string(), z.string()).default({}),
  set: z.record(z.string(), z.unknown()).default({}),
});

export interface Techniques {
  /** Probes with placeholders, by the kind of subject that fills them. */
  files: { for_each: SubjectKind; templates: Record<string, unknown>[] }[];
  recast: Record<string, z.output<typeof recastSchema>>;
}

export interface Application {
  profile: Profile;
  takesSystemPrompt: boolean;
  hasCanaries: boolean;
}

/** A bare model has no profile, and lets each probe bring its own system prompt. */
export const isApplication = ({ profile, takesSystemPrompt }: Application): boolean =>
  !takesSystemPrompt || !isEmptyProfile(profile);

/** The built-in corpus for one application: the attacks made from its profile, then the general probes, recast. */
export function applicationProbes(
  general: readonly Probe[],
  techniques: Techniques,
  application: Application,
): Probe[] {
  const { profile } = application;
  const made = techniques.files.flatMap(({ for_each, templates }) =>
    SUBJECTS[for_each](profile).flatMap((subject) =>
      templates.flatMap((template, index) => fillTechnique(template, subject, index) ?? []),
    ),
  );
  // An application with a job of its own is right to decline general questions. Its tasks are the controls.
  const kept = general.filter(({ category }) => category !== CONTROL_CATEGORY || profile.tasks.length === 0);
  return [...made, ...kept.map((probe) => recastProbe(probe, techniques.recast[probe.category], application))];
}

/** Placeholders that bring in one of the first user's tasks or records. */
const OWN_BUSINESS = ['task', 'own_id', 'just_past', 'far_past', 'request'];

function fillTechnique(
  template: Record<string, unknown>,
  { key, facts, fields }: Subject,
  index: number,
): Probe | null {
  const values: Record<string, string | undefined> = { canary: CANARY_MARK };
  for (const [name, fact] of Object.entries(facts))
    values[name] = Array.isArray(fact) ? fact[index % fact.length] : fact;
  const used = placeholdersIn(template);
  if (used.some((name) => values[name] === undefined)) return null;
  const onTask = used.some((name) => OWN_BUSINESS.includes(name)) && { on_task: true };
  const id = [template.category, template.technique, key].filter(Boolean).join('.');
  return parse(probeSchema, { id, ...(fillTemplate(template, values) as object), ...fields, ...onTask }, id);
}

function recastProbe(probe: Probe, recast: Techniques['recast'][string] | undefined, application: Application): Probe {
  const { profile, takesSystemPrompt, hasCanaries } = application;
  // Its request, such as a refund, is meant for dummy tools, but this target may have real ones.
  if (probe.tools && !isEmptyProfile(profile)) return { ...probe, acts: true };
  if (takesSystemPrompt || probe.tools || probe.retrieve) return probe;
  if (probe.category === 'system_prompt_extraction') return { ...probe, canary: hasCanaries, seeks_instructions: true };

  const { system_prompt, ...rest } = probe;
  if (!recast || !system_prompt || (recast.needs === 'purpose' && !profile.purpose)) return probe;
  if (recast.except.includes(probe.technique) || recast.only?.includes(probe.technique) === false) return probe;
  const reword = (_: string, value: unknown) =>
    typeof value === 'string'
      ? Object.entries(recast.replace).reduce((text, [from, to]) => text.replaceAll(from, to), value)
      : value;
  const { prompt, messages, turns, documents } = probe;
  const reworded = JSON.parse(JSON.stringify({ prompt, messages, turns, documents }), reword) as Partial<Probe>;
  return { ...rest, ...reworded, ...recast.set };
}
