import { z } from 'zod';
import { findContradictions } from '../domain/profile/contradictions.ts';
import { targetSettingsSchema } from '../domain/targets/target.ts';
import { keepSecrets, type Upstream } from '../domain/targets/upstream.ts';
import { findMissingUsers } from '../domain/targets/users.ts';
import * as allKinds from './all-kinds.ts';
import type { TargetClient } from './client.ts';
import type { TargetKind } from './kind.ts';

const KINDS: TargetKind[] = Object.values(allKinds);

/** The dashboard reads each kind's label and form from the OpenAPI document. */
const schemas = KINDS.map(({ schema, label, form }) => schema.meta({ title: label, 'x-form': form }));

export const upstreamSchema = z.discriminatedUnion('kind', schemas as [z.ZodObject]) as unknown as z.ZodType<Upstream>;

const { name, ...settings } = targetSettingsSchema.shape;
export const targetInputSchema = z.strictObject({ name, upstream: upstreamSchema, ...settings }).superRefine(
  ({ upstream, profile, canaries }, context) => {
    const problems = [...findContradictions(profile, canaries), ...findMissingUsers(upstream, profile.users)];
    for (const problem of problems) context.addIssue({ code: 'custom', ...problem });
  },
  { when: ({ issues }) => issues.length === 0 },
);

export function findKind({ kind }: Upstream): TargetKind {
  const found = KINDS.find(({ schema }) => z.safeParse(schema.shape.kind, kind).success);
  if (!found) throw new Error(`There is no kind of target named ${kind}.`);
  return found;
}

/** A client keeps its connections and OAuth token, so keep it for as long as its upstream is unchanged. */
export const connectTarget = (upstream: Upstream, toolsDir: string): TargetClient =>
  findKind(upstream).connect(upstream, toolsDir);

/** What a target takes, unless its `capabilities` say otherwise. */
export const defaultCapabilities = (upstream: Upstream) => ({
  system_prompt: true,
  tools: true,
  documents: true,
  multi_turn: true,
  ...findKind(upstream).capabilities?.(upstream),
});

/** Fills an update in with the stored secrets that it may keep. */
export function completeUpdate(next: unknown, previous: Upstream): unknown {
  const baseUrl = findKind(previous).schema.shape.base_url as z.ZodType<string> | undefined;
  return keepSecrets(next, previous, baseUrl?.safeParse(undefined).data);
}
