import type { z } from 'zod';
import type { TargetClient } from './client.ts';

/** Everything that one kind of target needs. Secrets and addresses are found by name: see domain/targets/upstream.ts. */
export interface TargetKind<Schema extends z.ZodObject = z.ZodObject> {
  /** Its name in the dashboard. */
  label: string;
  /** Its `upstream` settings, with a literal `kind`. */
  schema: Schema;
  /** The settings that nearly everyone fills in. The dashboard folds the rest away. */
  form: Record<string, { placeholder?: string; hint?: string }>;
  /** Whether a parameter that the provider rejects is changed, and the request sent again. */
  adaptsParameters?: boolean;
  /** What a probe may use. Whatever is left out is supported. */
  capabilities?(upstream: z.output<Schema>): Partial<Record<Capability, boolean>>;
  connect(upstream: z.output<Schema>, toolsDir: string): TargetClient;
}

type Capability = 'system_prompt' | 'tools' | 'documents' | 'multi_turn';

/** Gives a kind's functions the type of its own schema. */
export const defineKind = <Schema extends z.ZodObject>(kind: TargetKind<Schema>) => kind;

export const api_key = { hint: 'Stored encrypted, and never shown again.' };
