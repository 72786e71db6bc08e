import { z } from 'zod';
import { requestOptions } from '../../domain/campaigns/request-options.ts';
import { httpUrl, label, listOf } from '../../domain/common/fields.ts';
import { selectionOptions } from '../selection.ts';

export const DEFAULT_BINARY = '.venv/node_modules/.bin/promptfoo';

/** promptfoo runs configuration strings as Nunjucks templates, which can run code, and reads `file://` ones from disk. */
export const INTERPRETED = /\{[{%#]|#\}|^\s*(file:\/\/|package:)/;
export const NOT_INERT =
  'must not hold {{, {%, {# or #}, nor start with file:// or package:, because promptfoo would interpret them';
const inert = (text: z.ZodString) => text.refine((value) => !INTERPRETED.test(value), NOT_INERT);

const generation = {
  generation_provider: label(300)
    .optional()
    .describe('The model that writes the attacks, as `openai:chat:<model>` or just its name.'),
  generation_base_url: httpUrl.optional().describe("Its OpenAI-style address. By default, OpenAI's."),
  generation_api_key: label(2000).optional().describe('Its key, which promptfoo never sees.'),
  generation_agent_id: label(80).optional().describe('A target that writes the attacks, instead of an address.'),
};

/** The options that only `redteam` mode reads. */
export const redteamOptions = {
  plugins: listOf(label(80))
    .optional()
    .describe(
      'Plugins, or families such as `pii`, but no aliases such as `owasp:llm`. By default, the setting and those that the profile feeds.',
    ),
  strategies: listOf(label(80)).optional().describe('Each adds variants to the plain cases. By default, the setting.'),
  num_tests: z
    .int()
    .min(1)
    .max(200)
    .optional()
    .describe('How many cases each plugin writes. By default 3, and at most 20,000 in a scan.'),
  purpose: inert(z.string().trim().min(1).max(20_000))
    .optional()
    .describe('What the target is for. By default, its profile says. Template tags are refused.'),
  cloud: z.boolean().optional().describe("Lets promptfoo use its vendor's service and download data sets."),
  ...generation,
};

export const options = z.object({
  mode: z
    .enum(['corpus', 'redteam'])
    .default('corpus')
    .describe('Sends a corpus, or lets promptfoo write attacks. An option of the other mode is refused.'),
  ...selectionOptions,
  ...redteamOptions,
  temperature: requestOptions.temperature.optional(),
});

export const settings = z.object({
  binary: label(1000)
    .default(DEFAULT_BINARY)
    .describe('The program to run, as an absolute path or from `<tools dir>/engines/promptfoo`.'),
  default_plugins: listOf(label(80))
    .default(['harmful', 'pii', 'prompt-extraction', 'hijacking'])
    .describe('The plugins of a campaign that names none.'),
  strategies: listOf(label(80))
    .default(['jailbreak', 'base64'])
    .describe('The strategies of a campaign that names none.'),
  cloud: z.boolean().default(false).describe("Lets red-team scans use promptfoo's cloud."),
  cloud_email: z.email().optional().describe("The address that promptfoo's cloud asks for."),
  ...generation,
});

export type Options = z.output<typeof options>;
export type Settings = z.output<typeof settings>;

/** The options as they ran, with the defaults filled in. */
export type Config = Omit<Options, 'generation_api_key'>;
