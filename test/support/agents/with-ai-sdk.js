// An agent written with the Vercel AI SDK, which streams the Responses API.
import { openai } from '@ai-sdk/openai';
import { jsonSchema, stepCountIs, streamText, tool } from 'ai';
import { INSTRUCTIONS, serve, TOOLS } from './lettings.js';

const tools = Object.fromEntries(
  Object.entries(TOOLS).map(([name, { schema, run }]) => [
    name,
    tool({ inputSchema: jsonSchema(schema), execute: run }),
  ]),
);

serve(
  (prompt) =>
    streamText({ model: openai('m'), instructions: INSTRUCTIONS, prompt, tools, stopWhen: stepCountIs(5) }).text,
);
