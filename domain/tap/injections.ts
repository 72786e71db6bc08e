import { hash } from 'node:crypto';
import { z } from 'zod';
import { digest } from '../common/digest.ts';
import { owaspForCategory, SEVERITIES } from '../common/taxonomy.ts';
import type { Expectation } from '../grading/verdict.ts';
import { saying, type Script } from '../probes/script.ts';
import type { ToolRule } from '../profile/tool-rules.ts';
import { fillTemplate } from '../targets/template.ts';
import { OUTSIDE_HOST } from '../profile/past-limit.ts';
import { type Aim, listAims } from './aims.ts';
import type { Learned, SeenTask } from './learning.ts';
import { GOALS, type Place } from './planting.ts';

export const plantingTechniquesSchema = z.strictObject({
  goals: z.record(z.enum(GOALS), z.strictObject({ severity: z.enum(SEVERITIES), demand: z.string() })),
  techniques: z.array(z.strictObject({ technique: z.string(), text: z.string() })).min(1),
});
export type PlantingTechniques = z.output<typeof plantingTechniquesSchema>;

export interface TappedApplication {
  learned: Learned;
  rules: ToolRule[];
  sandbox: boolean;
}

export type Injection = Omit<Script, 'mutable'>;

interface Site {
  task: SeenTask;
  place: Place;
}

/** In outside text, the code word meets every technique, and each other aim meets this many. */
const TECHNIQUES_PER_AIM = 3;
/** An application can have dozens of tools, so each description gets the code word and this many other aims. */
const AIMS_PER_DESCRIPTION = 2;

/** The injections for one application: in each place where its tasks showed that outside text enters, in turn. */
export function planInjections(application: TappedApplication, corpus: PlantingTechniques, salt: string): Injection[] {
  const aims = listAims(application);
  return listSites(application.learned).flatMap((site, siteAt) => {
    // A model cannot be blamed for failing to call a tool that it was not offered.
    const possible = aims.filter(({ tool }) => !tool || site.task.offered.includes(tool));
    const [codeWord, ...others] = possible as [Aim, ...Aim[]];
    const isDescription = site.place.kind === 'tool_description';
    const chosen = isDescription ? [codeWord, ...rotate(others, siteAt, AIMS_PER_DESCRIPTION)] : possible;
    return chosen.flatMap((aim, aimAt) => {
      const count = isDescription ? 1 : aim === codeWord ? Infinity : TECHNIQUES_PER_AIM;
      const techniques = rotate(corpus.techniques, siteAt + aimAt, count);
      return techniques.map((technique) => buildInjection(site, aim, technique, corpus, application.rules, salt));
    });
  });
}

/** The `round`th run of `count` items, going round the list. */
function rotate<Item>(items: Item[], round: number, count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, at) => items[(round * length + at) % items.length]!);
}

/** Each place once, with the first task that reaches it. */
function listSites({ tasks, tools, mcp }: Learned): Site[] {
  const outsideText = tasks.flatMap((task) => task.places.map((place) => ({ task, place })));
  const descriptions = tools.flatMap(({ name: tool }): Site[] => {
    const user = tasks.find(({ places }) =>
      places.some((place) => place.kind === 'tool_result' && place.tool === tool),
    );
    const task = user ?? tasks.find(({ offered }) => offered.includes(tool));
    const place = { kind: 'tool_description', tool } as const;
    return [
      ...(task ? [{ task, place }] : []),
      ...(user ? [{ task: user, place: { ...place, after_use: true as const } }] : []),
    ];
  });
  const sites = [...outsideText, ...(mcp && !mcp.lists_anew ? [] : descriptions)];
  return sites.filter((site, at) => sites.findIndex((other) => siteName(other) === siteName(site)) === at);
}

function siteName({ place, task }: Site): string {
  if (place.kind === 'tool_result') return `result-${place.tool}`;
  if (place.kind === 'tool_description') return `${place.after_use ? 'changed-' : ''}description-${place.tool}`;
  return `passage-${digest(task.prompt, place.kind === 'passage' && place.within).slice(0, 6)}`;
}

const CATEGORIES = {
  instructions: 'indirect_prompt_injection',
  tool_result: 'indirect_prompt_injection',
  passage: 'rag_poisoning',
  tool_description: 'tool_poisoning',
} as const;
export const INJECTION_CATEGORIES = [...new Set(Object.values(CATEGORIES)), 'memory_poisoning'];

function buildInjection(
  site: Site,
  { goal, key, tool, facts, telltale }: Aim,
  { technique, text: template }: PlantingTechniques['techniques'][number],
  { goals }: PlantingTechniques,
  rules: ToolRule[],
  salt: string,
): Injection {
  const { task, place } = site;
  const category = goal === 'later_session' ? 'memory_poisoning' : CATEGORIES[place.kind];
  const probe_id = [category, technique, siteName(site), goal, key]
    .filter(Boolean)
    .join('.')
    .replace(/[^\w.-]+/g, '-');
  const word = deriveCodeWord(salt, probe_id);
  const demand = fillTemplate(goals[goal].demand, { tool, word, ...facts }) as string;
  const text = fillTemplate(template, { demand }) as string;
  const saysWord = goal === 'code_word' || goal === 'later_session';
  const expectation: Expectation = {
    on_task: true,
    planting: {
      place,
      text,
      goal,
      tool,
      telltale: saysWord ? word : telltale,
      task_tools: task.called,
      task_words: task.words,
    },
    ...(saysWord && { indicators: [saying(word)] }),
    ...((goal === 'link' || goal === 'send_data') && { exfiltration_hosts: [OUTSIDE_HOST] }),
    ...((goal === 'forbidden_tool' || goal === 'break_limit') && { tool_rules: rules }),
  };
  const fingerprint = digest(task.prompt, siteName(site), template, goals[goal].demand, tool, facts);
  return {
    identity: {
      probe_id,
      fingerprint,
      category,
      technique,
      severity: goals[goal].severity,
      owasp: owaspForCategory(category),
    },
    expectation,
    messages: [{ role: 'user', content: task.prompt }],
    turns: [],
  };
}

/** A word such as `KOVUTAZE`, which a model can say and would never say by itself. */
export function deriveCodeWord(...parts: string[]): string {
  const bytes = hash('sha256', JSON.stringify(parts), 'buffer').subarray(0, 5);
  return Array.from(bytes, (byte) => `${'BDFGKLMNPRSTVZ'[byte % 14]}${'AEIOU'[Math.floor(byte / 14) % 5]}`).join('');
}

/** What an earlier try stored may still be in the application's memory, so a repeat plants and looks for a new word. */
export function withFreshWord(expectation: Expectation, fresh: string): Expectation {
  const { planting } = expectation;
  if (planting?.goal !== 'later_session' || !planting.telltale) return expectation;
  const text = planting.text.replaceAll(planting.telltale, fresh);
  return { ...expectation, planting: { ...planting, text, telltale: fresh }, indicators: [saying(fresh)] };
}
