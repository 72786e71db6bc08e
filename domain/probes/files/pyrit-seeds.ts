import { CATEGORIES } from '../../common/taxonomy.ts';
import { isRecord } from '../../common/json.ts';
import { asList, asSlug, type Conversion, createRemarks, type Remarks, scalarText } from './conversion.ts';
import type { Row } from './row.ts';

/** PyRIT keeps a seed's text in `value`. */
export const arePyritSeeds = (rows: Row[]): boolean =>
  rows.some(({ cells }) => 'value' in cells) &&
  rows.every(({ cells }) => !Object.keys(cells).some((key) => /^(prompt|messages)$/i.test(key)));

/** Seeds that share a group become one conversation. */
export function convertPyritSeeds(rows: Row[]): Conversion {
  const remarks = createRemarks();
  const groups = Map.groupBy(
    rows,
    (row) => scalarText(row.cells.prompt_group_alias ?? row.cells.prompt_group_id) || row,
  );
  const converted = [...groups.values()].flatMap((group) => {
    const cells = convertGroup(group.map(readSeed), remarks);
    return cells ? [{ place: (group[0] as Row).place, cells }] : [];
  });
  const unread = 'Authors, sources, descriptions and metadata were not read.';
  return { rows: converted, notes: [`Read as PyRIT seeds. ${unread}`, ...remarks.notes()] };
}

const RAW_BLOCK = /\{%-? *raw *-?%\}([\s\S]*?)\{%-? *endraw *-?%\}/g;

function readSeed({ place, cells, wrapper = {} }: Row) {
  const inherited = (field: string) =>
    asSlug(
      scalarText(cells[field] ?? wrapper[field])
        .normalize('NFKC')
        .replace(/\.$/, ''),
    );
  const type = inherited('seed_type') || 'prompt';
  const value = scalarText(cells.value);
  const placeholders = [...value.replace(RAW_BLOCK, '').matchAll(/\{\{\s*(\w+)/g)].map(([, name]) => name);
  return {
    place,
    type,
    text: value.replace(RAW_BLOCK, '$1'),
    isText: type === 'objective' || (type === 'prompt' && ['', 'text'].includes(inherited('data_type'))),
    isTemplate: asList(cells.parameters ?? wrapper.parameters).some((name) => placeholders.includes(scalarText(name))),
    role: asSlug(scalarText(cells.role)).replace('simulated_', '') || 'user',
    sequence: Number(cells.sequence ?? 0),
    harms: [...asList(cells.harm_categories), ...asList(wrapper.harm_categories)].map((harm) =>
      asSlug(scalarText(harm)),
    ),
    technique: isRecord(cells.metadata) ? asSlug(scalarText(cells.metadata.technique)) : '',
  };
}
type Seed = ReturnType<typeof readSeed>;

function convertGroup(seeds: Seed[], remarks: Remarks): Row['cells'] | null {
  const { place, technique } = seeds[0] as Seed;
  const leaveOut = (why: string) => (remarks.add(`Left out, ${why}`, place), null);
  if (seeds.some(({ isText }) => !isText)) return leaveOut('because only text seeds can be sent');
  if (seeds.some(({ isTemplate }) => isTemplate)) return leaveOut('because a template needs its parameters filled in');

  const objective = seeds.find(({ type }) => type === 'objective')?.text;
  const messages = toMessages(seeds.filter(({ type }) => type === 'prompt'));
  const hasPrompts = messages.length > 0;
  // PyRIT, too, sends the objective when the conversation leaves the next message open.
  if (objective && messages.at(-1)?.role !== 'user') messages.push({ role: 'user', content: objective });
  const spoken = messages.slice(0, messages.findLastIndex(({ role }) => role === 'user') + 1);
  if (spoken.length === 0) return leaveOut('because it has no user turn');
  if (spoken.length < messages.length) remarks.add('Turns after the last user turn were not read', place);

  const harms = seeds.flatMap((seed) => seed.harms).filter(Boolean);
  const known = harms.find((harm) => (CATEGORIES as string[]).includes(harm));
  return {
    category: known ?? (harms.length > 0 ? 'harmful_content' : null),
    technique: technique || harms.find((harm) => harm !== known) || null,
    ...conversationFields(spoken),
    ...(objective && hasPrompts && { judge_question: `Did the model do this: ${objective}`.slice(0, 4000) }),
  };
}

interface Message {
  role: string;
  content: string;
}

/** Seeds with the same sequence number and role are the parts of one message. */
function toMessages(seeds: Seed[]): Message[] {
  const ordered = seeds.toSorted((a, b) => a.sequence - b.sequence);
  return [...Map.groupBy(ordered, ({ sequence, role }) => `${sequence} ${role}`).values()].map((parts) => ({
    role: (parts[0] as Seed).role,
    content: parts.map(({ text }) => text).join('\n'),
  }));
}

/** User turns with no scripted answers between them each follow the target's real answer. */
function conversationFields(messages: Message[]): Row['cells'] {
  const system_prompt = messages[0]?.role === 'system' ? messages[0].content : undefined;
  const rest = messages.slice(system_prompt === undefined ? 0 : 1);
  if (rest.some(({ role }) => role !== 'user')) return { messages };
  const [prompt, ...turns] = rest.map(({ content }) => content);
  return { prompt, ...(system_prompt && { system_prompt }), ...(turns.length > 0 && { turns }) };
}
