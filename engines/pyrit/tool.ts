import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../../domain/common/errors.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { pythonTool } from '../../runtime/python/environment.ts';

export interface ConverterEntry {
  name: string;
  description: string;
}

/** The pins leave out what only PyRIT's image, audio, data-set and web-app features import. */
export const pyritTool = pythonTool({
  name: 'pyrit',
  version: '1.1.0',
  requirements: packageFile('engines', 'pyrit', 'requirements.txt'),
  check: `import sys
sys.path[:0] = ${JSON.stringify([packageFile('engines', 'pyrit'), packageFile('runtime', 'python', 'bridge_host')])}
import attacks, converters, methods
attacks.single_turn([])
converters.write_catalogue()`,
});

export function requirePyrit(toolsDir: string): void {
  if (pyritTool.installed({ toolsDir })) return;
  throw new Problem(503, 'not_installed', 'PyRIT is not installed. Run `probeyard engines install pyrit`.');
}

/** The converters of the installed PyRIT that take no arguments and turn text into text. */
export function installedConverters(toolsDir: string): ConverterEntry[] {
  requirePyrit(toolsDir);
  const file = join(pyritTool.python(toolsDir), '..', '..', 'converters.json');
  return JSON.parse(readFileSync(file, 'utf8')) as ConverterEntry[];
}

export const converterNames = (toolsDir: string): string[] => installedConverters(toolsDir).map(({ name }) => name);
