import { randomUUID } from 'node:crypto';
import { accessSync, constants, createWriteStream, mkdirSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { badInput, errorMessage, Problem } from '../../domain/common/errors.ts';
import { FORMATS, REPORT_FORMATS, type ReportFormat } from '../../domain/reports/formats.ts';
import type { Client } from '../client/client.ts';
import type { GateRequest } from '../gate/request.ts';

export interface Download {
  format: ReportFormat;
  answers: boolean;
  location?: string;
  /** A gate whose waivers the report shows. HTML and Markdown also give its result. */
  gate?: GateRequest | null;
}

export function formatOfPath(path: string): ReportFormat {
  const format = REPORT_FORMATS.find((name) => `.${FORMATS[name].extension}` === extname(path).toLowerCase());
  if (format) return format;
  const known = REPORT_FORMATS.map((name) => `.${FORMATS[name].extension}`).join(', ');
  throw badInput(`report ${path}: the extension gives the format, and must be one of ${known}.`);
}

/** Makes the folder, and fails now rather than after an hour's scan. */
export function requireWritable(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
  } catch (error) {
    throw badInput(`report ${path}: ${dirname(path)} is not a folder that can be written to. ${errorMessage(error)}`);
  }
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    throw badInput(`report ${path}: it exists, and is not a regular file.`);
  }
}

/** The report of a campaign or group, as text. */
export async function* reportText(client: Client, id: string, { format, answers, location = '', gate }: Download) {
  const query = new URLSearchParams({ format, answers: String(answers), location });
  const kind = id.startsWith('grp_') ? 'group' : 'campaign';
  const init = gate
    ? { method: 'POST', body: JSON.stringify(gate), headers: { 'content-type': 'application/json' } }
    : {};
  const { body } = await client.request(`/api/reports/${kind}/${encodeURIComponent(id)}?${query}`, init);
  try {
    if (body) yield* Readable.fromWeb(body).setEncoding('utf8') as AsyncIterable<string>;
  } catch (error) {
    throw new Problem(503, 'download_failed', `The report's download broke off: ${errorMessage(error)}`);
  }
}

/** A download that breaks off leaves an earlier file as it was. */
export async function saveReport(client: Client, id: string, path: string, download: Download): Promise<void> {
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await pipeline(reportText(client, id, download), createWriteStream(partial));
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
