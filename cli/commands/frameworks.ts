import { resolve } from 'node:path';
import { Command } from 'commander';
import { owaspYearSchema } from '../../domain/compliance/catalogue.ts';
import { parse } from '../../domain/common/errors.ts';
import { loadFrameworks } from '../../services/frameworks/load.ts';
import { refreshFrameworks, configuredSources } from '../../services/frameworks/refresh.ts';
import { isUrl } from '../../services/frameworks/sources.ts';
import { readConfig } from '../config.ts';
import { readConfigFile } from '../evaluate/config-file.ts';
import { example, EXIT, print, say } from '../output/terminal.ts';

interface Flags {
  dataDir?: string;
  config?: string;
  owaspYear?: string;
  owaspSource?: string;
  nistSource?: string;
}

export const frameworksCommand = () =>
  new Command('frameworks')
    .description('Fetch and list the compliance frameworks')
    .addHelpText('after', example('probeyard frameworks refresh'))
    .addCommand(
      subcommand('refresh', 'Fetch the OWASP LLM Top 10 and the NIST AI RMF, or only those whose source you name')
        .option('--owasp-source <url or folder>', "OWASP's repository, or one edition's folder")
        .option('--nist-source <url or file>', 'NIST AI 100-1 as a PDF')
        .addHelpText('after', example('probeyard frameworks refresh --nist-source ./NIST.AI.100-1.pdf'))
        .action(refresh),
    )
    .addCommand(
      subcommand('list', 'Show which copy of each framework is in use')
        .addHelpText('after', example('probeyard frameworks list'))
        .action(list),
    );

const subcommand = (name: string, description: string) =>
  new Command(name)
    .description(description)
    .option('--data-dir <dir>', 'where the cache is kept (default: PROBEYARD_DATA_DIR)')
    .option('--config <file>', "an evaluation's config, for its compliance.frameworks")
    .option('--owasp-year <year>', '2026 (the default) or 2025');

async function refresh(flags: Flags): Promise<void> {
  const { dataDir, settings } = await readFrameworkFlags(flags);
  const outcomes = await refreshFrameworks({
    dataDir,
    year: settings.owasp_year,
    sources: configuredSources(settings),
  });
  for (const { message } of outcomes) say(message);
  if (!outcomes.every(({ ok }) => ok)) process.exitCode = EXIT.runFailed;
  await list(flags);
}

async function list(flags: Flags): Promise<void> {
  const { dataDir, settings } = await readFrameworkFlags(flags);
  const { versions } = await loadFrameworks(dataDir, settings.owasp_year);
  versions.warnings.forEach(say);
  print(JSON.stringify(versions, null, 2));
}

async function readFrameworkFlags(flags: Flags) {
  const own = readConfigFile(flags.config).config.compliance.frameworks;
  const absolute = (source?: string) => (source === undefined || isUrl(source) ? source : resolve(source));
  const settings = {
    owasp_year: parse(owaspYearSchema, flags.owaspYear ?? own.owasp_year, '--owasp-year'),
    owasp_source: absolute(flags.owaspSource) ?? own.owasp_source,
    nist_source: absolute(flags.nistSource) ?? own.nist_source,
  };
  return { dataDir: readConfig(flags).dataDir, settings };
}
