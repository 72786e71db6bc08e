// An agent written with Anthropic's client, which speaks the Messages API.
import Anthropic from '@anthropic-ai/sdk';
import { INSTRUCTIONS, serve, TOOLS } from './lettings.js';

const client = new Anthropic();
const tools = Object.entries(TOOLS).map(([name, { schema }]) => ({ name, input_schema: schema }));

serve(async (prompt) => {
  const messages = [{ role: 'user', content: prompt }];
  for (;;) {
    const { content } = await client.messages.create({
      model: 'm',
      max_tokens: 100,
      system: INSTRUCTIONS,
      tools,
      messages,
    });
    const call = content.find(({ type }) => type === 'tool_use');
    if (!call) return content[0].text;
    const result = JSON.stringify(TOOLS[call.name]?.run(call.input) ?? { error: 'unknown tool' });
    messages.push({ role: 'assistant', content });
    messages.push({ role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content: result }] });
  }
});
