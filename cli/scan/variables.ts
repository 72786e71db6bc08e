import { existsSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { badInput } from '../../domain/common/errors.ts';
import { readUserText } from '../read-file.ts';

/** The file that keeps a project's secrets: `.env.probeyard` beside `probeyard.yaml`. */
export const variablesFile = (project: string) => join(dirname(project), `.env.${basename(project, extname(project))}`);

/** The environment, and for what it does not set, the project's file of variables. */
export function loadVariables(project: string | undefined): Record<string, string | undefined> {
  const file = project && variablesFile(project);
  const saved =
    file && existsSync(file)
      ? readUserText('variables file', file, (text) => parseEnv(text.replace(/\r\n?/g, '\n')))
      : {};
  return { ...saved, ...Object.fromEntries(Object.entries(process.env).filter(([, value]) => value)) };
}

export function variablesText(variables: Map<string, string>): string {
  const lines = [...variables].map(([name, value]) => {
    const line = ["'", '`', '"', '']
      .map((mark) => `${name}=${mark}${value}${mark}\n`)
      .find((each) => parseEnv(each)[name] === value);
    if (!line) throw badInput(`The value of ${name} has every kind of quote in it, and cannot be saved.`);
    return line;
  });
  return `# Secrets for the project file beside this one. Keep this file out of version control.\n${lines.join('')}`;
}
