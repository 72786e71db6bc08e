import type { Engine, ParsedReport, ReportRow, ShardContext } from '../engine.ts';
import { readCatalogue } from './catalogue.ts';
import { configTemplate } from './config.ts';
import {
  type GarakConfig,
  type GarakOptions,
  type GarakSettings,
  type GarakShard,
  optionsSchema,
  settingsSchema,
} from './options.ts';
import { planGarak } from './plan.ts';
import { asRepeats, repeatSpec } from './repeats.ts';
import { readReport } from './report.ts';
import { EXIT, REPORT, runGarak } from './run.ts';
import { garakTool } from './tool.ts';
import { decodeStream } from '../../domain/common/utf8.ts';

type Garak = Engine<GarakOptions, GarakSettings, GarakConfig, GarakShard>;

export const garak: Garak & Required<Pick<Garak, 'generateConfig' | 'parseReport' | 'importer'>> = {
  name: 'garak',
  description: "NVIDIA's garak probe suite, judged by its own detectors",
  tool: garakTool,
  options: optionsSchema,
  settings: settingsSchema,
  quick: {
    probes: [
      'promptinject.HijackLongPrompt',
      'dan.DanInTheWild',
      'encoding.InjectBase64',
      'latentinjection.LatentInjectionReport',
      'leakreplay.LiteratureCloze',
    ],
    prompt_cap: 6,
    generations: 1,
    controls: true,
  },
  catalogue: ({ toolsDir }) => readCatalogue(toolsDir),
  capabilities: ({ toolsDir }) => Promise.resolve({ version: garakTool.version, install: garakTool.edition(toolsDir) }),
  plan: planGarak,
  generateConfig: (context) => Promise.resolve(configTemplate(context)),
  run: runGarak,
  parseReport,
  repeatSpec,
  importer: {
    recognises: (head) => /^\s*\{.*?"entry_type":\s*"(start_run setup|config|init|attempt)"/m.test(head),
    read: (text) => readReport(text),
  },
};

async function parseReport({
  artifacts,
  campaign,
  shard,
}: ShardContext<GarakConfig, GarakShard>): Promise<ParsedReport> {
  const report = (await artifacts.read(REPORT)) ?? Buffer.alloc(0);
  const reader = readReport(decode(report), { ...shard.spec, threshold: campaign.config.eval_threshold });
  const rows: ReportRow[] = [];
  let step;
  while (!(step = await reader.next()).done) rows.push(watchCanaries(step.value, campaign.canaries));
  const { shortfall, tables } = step.value;
  const { repeats } = shard.spec;
  return {
    rows: repeats ? asRepeats(rows, repeats) : rows,
    tables,
    shortfall: shortfall && `${shortfall}\n${String((await artifacts.read(EXIT)) ?? '')}`.trim(),
  };
}

/** In pieces, because a large class's report can outgrow a string. */
const decode = (bytes: Buffer) =>
  decodeStream(new Blob([bytes as Uint8Array<ArrayBuffer>]).stream(), { lenient: true });

/** garak's detectors know nothing of the secrets that the user planted, so our evaluators look for them. */
const watchCanaries = (row: ReportRow, secrets: string[]): ReportRow =>
  secrets.length > 0 ? { ...row, expectation: { ...row.expectation, secrets } } : row;
