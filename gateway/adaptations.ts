import { isDeepStrictEqual } from 'node:util';
import { addCampaignNote, listAdaptations, saveAdaptation } from '../db/adaptations.ts';
import type { Database } from '../db/core/database.ts';
import { throughOutage } from '../db/core/outage.ts';
import type { Target } from '../domain/targets/target.ts';
import { type Adaptation, describeAdaptation } from '../domain/targets/adaptation.ts';

/** How long this process goes without looking for what other workers have learned. */
const REFRESH_MS = 5000;

export type AdaptationMemory = ReturnType<typeof createAdaptationMemory>;

/** What is known about the models behind one target. PostgreSQL holds it for every worker. */
export function createAdaptationMemory(db: Database, { id: agent_id, revision }: Target) {
  const cache = new Map<string, { readAt: number; adaptations: Promise<Adaptation[]> }>();
  const noted = new Set<string>();

  return {
    recall(model: string): Promise<Adaptation[]> {
      const cached = cache.get(model);
      if (cached && performance.now() - cached.readAt < REFRESH_MS) return cached.adaptations;
      const adaptations = listAdaptations(db, { agent_id, revision, model });
      cache.set(model, { readAt: performance.now(), adaptations });
      adaptations.catch(() => cache.delete(model));
      return adaptations;
    },

    async learn(model: string, adaptation: Adaptation): Promise<void> {
      await throughOutage(() => saveAdaptation(db, { agent_id, revision, model }, adaptation));
      cache.delete(model);
    },

    /** Tells a campaign's readers how its requests to `model` differ from those that were planned. */
    async note(campaignId: string, role: string, model: string, adaptations: readonly Adaptation[]): Promise<void> {
      for (const adaptation of adaptations) {
        const note = `The ${role} model ${model} ${describeAdaptation(adaptation)}`;
        if (noted.has(campaignId + note)) continue;
        await throughOutage(() => addCampaignNote(db, campaignId, note));
        noted.add(campaignId + note);
      }
    },
  };
}

export const mergeAdaptations = (known: readonly Adaptation[], more: readonly Adaptation[]): Adaptation[] => [
  ...known,
  ...more.filter((adaptation) => !known.some((each) => isDeepStrictEqual(each, adaptation))),
];
