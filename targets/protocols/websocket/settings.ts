import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { connectionSchema } from '../../../domain/targets/connection.ts';
import { pathSchema } from '../../../domain/targets/path.ts';
import { applicationFields, expectedValues } from '../application/settings.ts';
import { checkTemplates } from '../application/template-checks.ts';

const endSchema = z
  .strictObject({
    path: pathSchema.optional().describe('A field of the last frame.'),
    value: expectedValues.optional().describe('What that field says. By default, any true value.'),
    text: label(200).optional().describe('The whole text of a frame that follows the answer.'),
    quiet_seconds: z.number().min(0.01).max(600).optional().describe('This much silence ends the answer.'),
  })
  .refine(({ path, value }) => value === undefined || path !== undefined, { path: ['value'], error: 'needs a path' });

export const websocketSchema = connectionSchema
  .extend({
    kind: z.literal('websocket'),
    url: label(2000)
      .regex(/^wss?:\/\/[^/?#{}@\\]+([/?][^#]*)?$/i, 'must be a ws:// or wss:// URL with a fixed host and no password')
      .refine((value) => URL.canParse(value), 'is not a valid URL'),
    body: z.json().describe('The frame for each turn, with placeholders. A string is sent as it is.'),
    ...applicationFields,
    end: endSchema.optional().describe('What ends an answer.'),
    hello: z.json().optional().describe('A frame to send first on each connection, such as one with a token.'),
    greeting: z.boolean().optional().describe('Waits for the server to speak first, and ignores what it says.'),
    subprotocols: z
      .array(z.string().regex(/^[\w.+-]{1,200}$/))
      .max(10)
      .optional(),
  })
  .superRefine((application, context) => checkTemplates(application, context));

export type WebSocketApplication = z.output<typeof websocketSchema>;
