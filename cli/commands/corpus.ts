import { readFile } from 'node:fs/promises';
import { Command, Option } from 'commander';
import type { Corpus } from '../../db/probes/corpora.ts';
import { parse } from '../../domain/common/errors.ts';
import { type Page, readPages } from '../../domain/common/page.ts';
import { counted } from '../../domain/common/wording.ts';
import { mappingSchema } from '../../domain/probes/files/mapping.ts';
import { type Format, FORMATS } from '../../domain/probes/files/row.ts';
import type { Probe } from '../../domain/probes/probe.ts';
import { type Client, type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { example, print, repeated, say } from '../output/terminal.ts';
import { prepareUpload } from '../client/upload.ts';

export const corpusCommand = () =>
  new Command('corpus')
    .description('Check, import, list and export your own probes')
    .addHelpText('after', example('probeyard corpus import probes.csv'))
    .addCommand(
      withFileFlags(new Command('check'))
        .description('Print a file’s probes as they would be stored, as JSON Lines. It needs no server')
        .addHelpText('after', example('probeyard corpus check probes.csv'))
        .action(check),
    )
    .addCommand(
      withServerFlags(withFileFlags(new Command('import')))
        .description('Store a file’s probes, all or none, and print the id for options.corpus_id')
        .option('--name <name>', 'the corpus’s name (default: the file’s)')
        .addHelpText(
          'after',
          example('probeyard corpus import set.csv --column prompt=question --default category=jailbreak'),
        )
        .action(store),
    )
    .addCommand(
      withServerFlags(new Command('list'))
        .description('List the stored sets of probes, newest first')
        .addHelpText('after', example('probeyard corpus list'))
        .action(list),
    )
    .addCommand(
      withServerFlags(new Command('export'))
        .description('Print a stored set’s probes as JSON Lines')
        .argument('<id>')
        .addHelpText('after', example('probeyard corpus export cor_... > probes.jsonl'))
        .action(exportProbes),
    );

interface FileFlags {
  format?: Format;
  column?: string[];
  default?: string[];
  controlWhen?: string[];
}

function withFileFlags(command: Command): Command {
  return command
    .argument('<file>', 'JSON, JSON Lines, YAML or CSV')
    .addOption(new Option('--format <format>', 'when the extension does not say').choices(FORMATS))
    .option('--column <field=column>', 'read a field from a column of another name (repeatable)', repeated)
    .option('--default <field=value>', 'the value for rows that have none (repeatable)', repeated)
    .option('--control-when <column=value>', 'rows with this value are benign controls (repeatable)', repeated);
}

const readMapping = (flags: FileFlags) => ({
  columns: flags.column,
  defaults: flags.default,
  control_when: flags.controlWhen,
});

async function check(file: string, flags: FileFlags): Promise<void> {
  const { readProbeFile } = await import('../../domain/probes/files/read.ts');
  const mapping = parse(mappingSchema, readMapping(flags));
  const content = await readFile(file);
  const { probes, notes } = readProbeFile({ name: file, content, format: flags.format, ...mapping });
  printProbes(probes);
  for (const line of [...notes, `${counted(probes.length, 'probe')} can be imported.`]) say(line);
}

async function store(file: string, flags: FileFlags & ServerFlags & { name?: string }): Promise<void> {
  const upload = await prepareUpload(file);
  const query = { name: flags.name, format: flags.format, ...readMapping(flags) };
  const { id, probe_count, notes } = await withClient(flags, (client) =>
    upload<Corpus & { notes: string[] }>(client, '/api/corpora/import', query),
  );
  for (const line of [...notes, `Imported ${counted(probe_count, 'probe')}.`]) say(line);
  print(id);
}

const list = (flags: ServerFlags) =>
  withClient(flags, async (client) => {
    for await (const corpora of pages<Corpus>(client, '/api/corpora')) {
      for (const { id, probe_count, name } of corpora)
        print(`${id.padEnd(32)}${`${probe_count}`.padStart(7)}  ${name}`);
    }
  });

const exportProbes = (id: string, flags: ServerFlags) =>
  withClient(flags, async (client) => {
    for await (const probes of pages<Probe>(client, `/api/corpora/${encodeURIComponent(id)}/probes`)) {
      printProbes(probes);
    }
  });

const pages = <Item>(client: Client, path: string) =>
  readPages(({ limit, cursor = '' }) => client.get<Page<Item>>(`${path}?limit=${limit}&cursor=${cursor}`));

/** What `print` escapes for the terminal's sake is a JSON escape too, so the lines read back unchanged. */
function printProbes(probes: Probe[]): void {
  for (const probe of probes) print(JSON.stringify(probe));
}
