import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import type { ChatRequest } from '../../domain/common/chat.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import { TICKET_ROLES } from '../../domain/traffic/ticket.ts';
import type { Submission } from '../screen.ts';

const toolCall = z.looseObject({ function: z.looseObject({ name: z.string(), arguments: z.string() }).optional() });

/** Only what the gateway itself reads. Every other parameter is the provider's to judge. */
export const chatRequestSchema = z.looseObject({
  model: label(200).or(z.literal('')).optional(),
  messages: z
    .array(
      z.looseObject({
        role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
        content: z
          .union([z.string(), z.array(z.looseObject({ type: z.string(), text: z.string().optional() }))])
          .nullish(),
        tool_calls: z.array(toolCall).nullish(),
      }),
    )
    .min(1),
  tools: z.array(z.looseObject({ type: z.string() })).nullish(),
  stream: z.boolean().nullish(),
});

const headersSchema = z.object({
  'x-aisrf-role': z.enum(TICKET_ROLES).optional(),
  'x-aisrf-probe-id': label(1000).optional(),
  'x-aisrf-turn': z.coerce.number().int().min(0).max(1_000_000).optional(),
  'x-aisrf-conversation': label(1000).optional(),
  'x-aisrf-source': label(60).optional(),
  'x-aisrf-campaign-id': label().optional(),
});

export function readSubmission(body: unknown, headers: IncomingHttpHeaders): Submission {
  parse(chatRequestSchema, body);
  const tags = parse(headersSchema, headers);
  return {
    request: body as ChatRequest, // The original, because parsing reorders fields.
    role: tags['x-aisrf-role'],
    probe_id: decodeProbeId(tags['x-aisrf-probe-id']),
    turn: tags['x-aisrf-turn'],
    conversation: tags['x-aisrf-conversation'],
    source: tags['x-aisrf-source'],
    campaign_id: tags['x-aisrf-campaign-id'],
  };
}

function decodeProbeId(encoded: string | undefined): string | undefined {
  try {
    return encoded && label(1000).parse(decodeURIComponent(encoded));
  } catch {
    throw badInput('x-aisrf-probe-id: must be URI-encoded printable text.');
  }
}
