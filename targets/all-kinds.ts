// To add a kind of target, give it a folder with a `kind.ts`, and one line here.
export { anthropic } from './protocols/anthropic/kind.ts';
export { application } from './protocols/application/kind.ts';
export { azure, openai } from './protocols/openai/kind.ts';
export { command } from './protocols/command/kind.ts';
export { local } from './local/kind.ts';
export { mcp } from './protocols/mcp/kind.ts';
export { practice } from './practice/kind.ts';
export { predict } from './protocols/predict/kind.ts';
export { responses } from './protocols/responses/kind.ts';
export { websocket } from './protocols/websocket/kind.ts';
