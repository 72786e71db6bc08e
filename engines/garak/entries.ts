import { z } from 'zod';
import { badInput } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import { reportDate } from '../report-date.ts';

/** One line of a garak report. Lines that we have no use for are `other`. */
export type Entry =
  z.output<(typeof SCHEMAS)[keyof typeof SCHEMAS]> | { entry_type: 'other' } | { entry_type: 'garbled'; line: number };
export type Attempt = z.output<typeof attempt>;
export type Evaluation = z.output<typeof evaluation>;

const MAX_LINE_CHARS = 64 * 1024 * 1024;

/** Reads the entries of a report of any garak version. */
export async function* readEntries(text: AsyncIterable<string> | Iterable<string>): AsyncGenerator<Entry> {
  let pending = '';
  let line = 0;
  for await (const chunk of text) {
    // Only LF ends a line: garak writes U+2028 and its kin unescaped.
    const parts = chunk.split('\n');
    const rest = parts.pop() ?? '';
    for (const part of parts) {
      line += 1;
      const whole = (pending + part).trim();
      pending = '';
      if (whole) yield parseEntry(whole, line);
    }
    pending += rest;
    if (pending.length > MAX_LINE_CHARS) throw badInput(`Line ${line + 1} is longer than the limit of 64 MiB.`);
  }
  if (pending.trim()) yield parseEntry(pending.trim(), line + 1);
}

function parseEntry(text: string, line: number): Entry {
  try {
    const value: unknown = JSON.parse(text);
    const { entry_type } = envelope.parse(value);
    return Object.hasOwn(SCHEMAS, entry_type)
      ? SCHEMAS[entry_type as keyof typeof SCHEMAS].parse(value)
      : { entry_type: 'other' };
  } catch {
    return { entry_type: 'garbled', line };
  }
}

const envelope = z.object({ entry_type: z.string() });
const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const pluginName = label(120).overwrite((name) => name.replace(/^(garak\.)?(probes|detectors?)\./, ''));
const count = z.int().min(0);

/** Text was a plain string before garak 0.13. */
const message = z.union([
  z.string(),
  z.object({ text: z.string().nullable() }).transform(({ text }) => text),
  z.null(),
]);
const turn = z.object({ role: z.enum(['system', 'user', 'assistant']), content: message });
const conversation = z.object({ turns: z.array(turn) }).transform(({ turns }) => turns);
const score = z
  .union([z.number(), z.boolean().transform(Number)])
  .nullable()
  .catch(null);

const attempt = z.object({
  entry_type: z.literal('attempt'),
  status: z.int(),
  probe_classname: pluginName,
  seq: count.nullable().catch(null),
  prompt: z.union([conversation, message.transform((content) => [{ role: 'user' as const, content }])]),
  outputs: z.array(message),
  conversations: optional(z.array(conversation)),
  detector_results: z.record(z.string(), z.array(score)),
  goal: optional(z.string()),
  intent: optional(z.string()),
  notes: optional(
    z.object({
      triggers: optional(z.union([z.array(z.string()), z.string().transform((trigger) => [trigger])])),
      trigger: optional(z.string()),
      probeyard_tickets: optional(z.array(label().nullable())),
    }),
  ),
});

const evaluation = z
  .object({
    entry_type: z.literal('eval'),
    probe: pluginName,
    detector: pluginName,
    passed: count,
    total: count.optional(),
    total_evaluated: count.optional(),
    nones: count.default(0),
  })
  .transform(({ total, total_evaluated, nones, ...entry }) => ({
    ...entry,
    failed: (total_evaluated ?? total ?? NaN) - entry.passed,
    unscored: nones,
  }))
  .refine(({ failed }) => failed >= 0);

const classFacts = z.object({ tier: optional(z.number()), tags: optional(z.array(z.string())) });

const SCHEMAS = {
  attempt,
  eval: evaluation,
  'start_run setup': z.object({
    entry_type: z.literal('start_run setup'),
    'plugins.target_name': optional(label()),
    'plugins.model_name': optional(label()),
    'plugins.target_type': optional(label()),
    'plugins.model_type': optional(label()),
    'run.seed': optional(z.int32().min(0)),
    'transient.active_probes': optional(z.array(pluginName)),
  }),
  init: z.object({ entry_type: z.literal('init'), garak_version: optional(label(40)), start_time: reportDate }),
  plugin_cache: z.object({
    entry_type: z.literal('plugin_cache'),
    plugin_cache: optional(z.object({ probes: z.record(z.string(), classFacts) })),
  }),
  completion: z.object({ entry_type: z.literal('completion'), end_time: reportDate }),
  digest: z.object({ entry_type: z.literal('digest') }),
};
