import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { countCampaigns } from '../../db/campaigns/runs.ts';
import { ENGINES } from '../../engines/registry.ts';
import type { Services } from '../services.ts';

/** The folders of the data directory that hold a folder for each campaign: working copies, and PyRIT's memory. */
export const CAMPAIGN_FOLDERS = ['scans', 'pyrit'];

export const workingCopy = ({ dataDir }: Pick<Services, 'dataDir'>, id: string): string => join(dataDir, 'scans', id);

export async function removeLocalFiles({ dataDir }: Pick<Services, 'dataDir'>, id: string): Promise<void> {
  for (const folder of CAMPAIGN_FOLDERS) await rm(join(dataDir, folder, id), { recursive: true, force: true });
}

/** Erases the prompts and answers that tools keep in stores of their own, for every campaign that is not running. */
export async function eraseEngineCopies({ db, dataDir }: Services): Promise<void> {
  const isRunning = async (id: string) => (await countCampaigns(db, { id, status: 'RUNNING' })) > 0;
  for (const engine of ENGINES) await engine.eraseCopies?.(dataDir, isRunning);
}
