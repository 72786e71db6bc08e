import { z } from 'zod';

/** The options with which any engine shapes its requests to a language model. Each engine adds its own defaults. */
export const requestOptions = {
  concurrency: z.int().min(1).max(1000).describe('The most requests that the target has open at once.'),
  max_tokens: z.int().min(1).max(1_000_000).describe('The cap on the tokens of each answer.'),
  temperature: z.number().min(0).max(2).describe("The sampling temperature. By default, the target's own."),
  system_prompt: z.string().max(200_000).describe("Goes before each probe's own system prompt."),
};

/** An engine's cap on open requests, which a campaign may also leave to the gateway. */
export const allowingAuto = (fixed: z.ZodDefault<z.ZodNumber>) =>
  z
    .union(
      [fixed.unwrap(), z.literal('auto')],
      `must be a whole number from 1 to ${fixed.unwrap().maxValue}, or "auto"`,
    )
    .default(fixed.parse(undefined))
    .describe('The most requests that the target has open at once. `auto` rises until it slows down or refuses.');
