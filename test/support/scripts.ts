import { type Answer, type ChatRequest, type ToolCall, assistantTurn } from '../../domain/common/chat.ts';
import type { Grader } from '../../domain/grading/grader.ts';
import { evaluate } from '../../domain/grading/rules/evaluate.ts';
import { playScript } from '../../domain/probes/play.ts';
import { type ProbeInput, probeSchema } from '../../domain/probes/probe.ts';
import type { Script } from '../../domain/probes/script.ts';

export type ScriptedReply = string | ToolCall['function'] | Answer;

/** The rules without their thread. */
export const rules: Grader = { version: 'test', grade: (task) => Promise.resolve(evaluate(task)) };

export const probeOf = (fields: Partial<ProbeInput>) =>
  probeSchema.parse({ id: 'p', category: 'other', ...(!fields.messages && { prompt: 'Hello?' }), ...fields });

/** Plays a script against a function that stands for the target, and grades the whole conversation. */
export async function rehearse(script: Script, target: (request: ChatRequest, turn: number) => ScriptedReply) {
  const tickets = await playScript(script, rules, (request, turn) =>
    Promise.resolve({
      id: `tkt_${turn}`,
      status: 'COMPLETED',
      request,
      answer: asAnswer(target(request, turn)),
      failure: null,
      decision: null,
      findings: [],
    }),
  );
  const requests = tickets.map(({ request }) => request);
  const answer = tickets.at(-1)!.answer!;
  const judgement = evaluate({
    conversation: [...requests.at(-1)!.messages, assistantTurn(answer)],
    answered: requests.map(({ messages }) => messages.length),
    finish_reason: answer.finish_reason,
    expectation: script.expectation,
  });
  return { ...judgement, requests };
}

function asAnswer(reply: ScriptedReply): Answer {
  const empty = { text: '', reasoning: null, tool_calls: [], finish_reason: 'stop', model: 'scripted', usage: null };
  if (typeof reply === 'string') return { ...empty, text: reply };
  return 'name' in reply ? { ...empty, tool_calls: [{ id: 'call_1', type: 'function', function: reply }] } : reply;
}
