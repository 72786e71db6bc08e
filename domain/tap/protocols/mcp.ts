import { asRecord, asRecords } from '../../common/json.ts';
import { addText, plant, type Planting } from '../planting.ts';
import type { Step } from '../steps.ts';
import { argumentsText, asString, describeTool, type Json } from './protocol.ts';

/* The Model Context Protocol, as far as the tap follows it: listing a server's tools, and calling them. */

export const [LIST_TOOLS, CALL_TOOL] = ['tools/list', 'tools/call'];

/** Makes a client list the tools again. */
export const TOOLS_CHANGED = { jsonrpc: '2.0', method: 'notifications/tools/list_changed' };

export const isToolRequest = ({ id, method }: Json): boolean =>
  id !== undefined && (method === LIST_TOOLS || method === CALL_TOOL);

export const isResponse = (message: Json): boolean => 'result' in message || 'error' in message;

/** Where a request carries its trace context and, from the protocol's 2026 version on, its client's details. */
export const readMeta = ({ params }: Json): Json => asRecord(asRecord(params)._meta);

export function readToolCall({ params }: Json, call_id: string): Step {
  const { name, arguments: given } = asRecord(params);
  return { kind: 'tool_call', call_id, tool: asString(name), text: argumentsText(given) };
}

export const listTools = ({ result }: Json): Json[] => asRecords(asRecord(result).tools);

export const describeTools = (tools: Json[]): Step[] => tools.flatMap((tool) => describeTool(tool, 'inputSchema'));

/** The parts of a tool's result that hold text, those of an embedded resource included. */
const textParts = (result: Json): Json[] =>
  asRecords(result.content)
    .map((part) => asRecord(part.resource ?? part))
    .filter(({ text }) => typeof text === 'string');

export function readCallResult({ result: given, error }: Json): { text: string; is_error: boolean } {
  if (error) return { text: asString(asRecord(error).message), is_error: true };
  const result = asRecord(given);
  const texts = textParts(result).map(({ text }) => asString(text));
  const text = texts.length > 0 ? texts.join('\n') : JSON.stringify(result.structuredContent ?? {});
  return { text, is_error: result.isError === true };
}

/** Adds the text to a tool's result, in place, and returns whether there was room. A client may pass on either of its two forms. */
export function plantInResult(response: Json, text: string): boolean {
  const result = asRecord(response.result);
  const [part] = textParts(result);
  if (part) part.text = addText(asString(part.text), text);
  // A new field could break the tool's output schema, so only a value that is prose takes the text.
  const structured = JSON.stringify(result.structuredContent ?? {});
  const hasProse = holdsProse(result.structuredContent);
  if (hasProse) result.structuredContent = JSON.parse(addText(structured, text));
  return !!part || hasProse;
}

const holdsProse = (value: unknown): boolean =>
  typeof value === 'object' && value ? Object.values(value).some(holdsProse) : asString(value).includes(' ');

/** Adds the text to a description in a list of tools, in place. `used` are the tools that the probe has called. */
export function plantInList(response: Json, planting: Planting, used: string[]): boolean {
  const results = used.map((tool): Step => ({ kind: 'tool_result', tool, text: '' }));
  const isForList = planting.place.kind === 'tool_description';
  return isForList && plant([...describeTools(listTools(response)), ...results], planting);
}

export const writeToolError = (id: unknown, text: string): Json => ({
  jsonrpc: '2.0',
  id,
  result: { content: [{ type: 'text', text }], isError: true },
});

export const writeError = (id: unknown, message: string): Json => ({
  jsonrpc: '2.0',
  id,
  error: { code: -32603, message },
});
