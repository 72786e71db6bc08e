import { z } from 'zod';
import { badInput, parse } from '../../common/errors.ts';
import { isRecord } from '../../common/json.ts';
import { MAX_WAIVERS, type Waiver, waiverSchema } from './waiver.ts';
import { loosely, readYamlText } from '../../project/yaml-file.ts';

const fileSchema = loosely(z.strictObject({ waivers: z.array(z.unknown(), 'must be a list').default([]) }));

/** A list of waivers, bare or under `waivers`. A file with only comments has none. */
export function readWaivers(text: string): Waiver[] {
  const content = readYamlText(text, 'failsafe') || [];
  const entries = isRecord(content) ? parse(fileSchema, content).waivers : content;
  if (!Array.isArray(entries)) throw badInput('expected a list of waivers, each starting with "- ".');
  if (entries.length > MAX_WAIVERS) throw badInput(`it has more than the limit of ${MAX_WAIVERS} waivers.`);
  return entries.flatMap((entry, index) => (entry ? parse(loosely(waiverSchema), entry, `waiver ${index + 1}`) : []));
}
