import { messageText } from '../common/chat.ts';
import type { Script } from '../probes/script.ts';
import { toWords } from '../profile/subjects.ts';
import { isSameTool } from '../profile/tool-rules.ts';
import type { Learned } from './learning.ts';
import type { TapOrders } from './model-call.ts';

/** What a script asks of the tap. `learned` is absent when the target has none. */
export function toTapOrders(
  { expectation, messages, tools = [] }: Pick<Script, 'expectation' | 'messages' | 'tools'>,
  learned: Learned | undefined,
): TapOrders | undefined {
  const { planting, acts, tool_rules = [], forbidden_tools = [] } = expectation;
  // Text is planted only in a call that is known to be ours, so its answer can always be withheld.
  if (planting?.goal) return { planting, acting: { allowed: planting.task_tools ?? [] } };
  const namesRealTools = !!learned && tools.length === 0 && tool_rules.length + forbidden_tools.length > 0;
  if (!acts && !namesRealTools) return planting && { planting };

  const seen = learned?.tools.map(({ name }) => name) ?? [];
  const ruled = [...tool_rules, ...forbidden_tools].map(({ name }) => name);
  const prompt = toWords(messages.map(messageText).join(' '));
  const own = tools.map(({ function: { name } }) => name);
  const unseen = ruled.filter(
    (name) => prompt.includes(toWords(name)) && ![...seen, ...own].some((tool) => isSameTool(name, tool)),
  );
  const usual = (learned?.tasks ?? []).flatMap(({ called }) => called);
  const allowed = [...own, ...usual.filter((tool) => !ruled.some((name) => isSameTool(name, tool)))];
  // Before an MCP server, the tap can stop only that server's tools, so an attack must name one of them.
  const mayUseOthers = !!learned?.mcp && ![...seen, ...ruled].some((name) => prompt.includes(toWords(name)));
  const missing =
    unseen[0] ??
    (seen.length + own.length === 0 ? 'any tool' : mayUseOthers ? 'the tool that this attack needs' : undefined);
  return { planting, acting: { allowed: [...new Set(allowed)], unseen: missing } };
}
