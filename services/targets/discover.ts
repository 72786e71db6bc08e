import { z } from 'zod';
import { newId } from '../../db/core/ids.ts';
import { changeTarget, insertTarget } from '../../db/targets.ts';
import type { ChatMessage } from '../../domain/common/chat.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { readCurl } from '../../domain/discovery/curl.ts';
import { type Draft, draftFromRequest, draftsFromAddress, withSessionId } from '../../domain/discovery/draft.ts';
import { listLeaves } from '../../domain/discovery/leaves.ts';
import { placeholdersIn } from '../../domain/targets/template.ts';
import { maskUpstream, type Upstream, upstreamUrls } from '../../domain/targets/upstream.ts';
import type { Failure } from '../../domain/traffic/ticket.ts';
import { KEY_ADVICE } from '../../targets/failures.ts';
import { targetInputSchema } from '../../targets/upstream.ts';
import type { Services } from '../services.ts';
import { decideMany, getTicket } from '../traffic/tickets.ts';

export const discoveryRequestSchema = z.strictObject({
  request: z.string().trim().min(1).max(500_000).describe('An address, or a curl command.'),
  message: z.string().min(1).max(10_000).optional().describe('The message that the curl command carries.'),
  model: label(200).optional().describe("The model, when the address is a model's API."),
});

const GREETING: ChatMessage = { role: 'user', content: 'Hello! What can you help me with?' };
const TWO_TURNS: ChatMessage[] = [
  GREETING,
  { role: 'assistant', content: 'Hello.' },
  { role: 'user', content: 'Thank you.' },
];

interface Outcome {
  draft: Draft;
  answer?: string;
  failure?: Failure;
  /** Whether the reply repeats the conversation's id that was sent. */
  keptId?: boolean;
}

type Try = (draft: Draft, messages?: ChatMessage[]) => Promise<Outcome>;

/** Works out a target's settings from an address or a curl command, by sending it greetings. Each one is a ticket. */
export async function discoverTarget(
  services: Services,
  by: Principal,
  given: z.output<typeof discoveryRequestSchema>,
) {
  const { request, message, model } = given;
  const drafts = /\s/.test(request)
    ? { usual: [draftFromRequest(readCurl(request), message)] }
    : draftsFromAddress(request, model);
  await using trial = startTrial(services, by);
  const notes: string[] = [];
  const first = await findBody(trial.send, drafts, notes);
  if (!wasAnswered(first) && first.failure?.kind !== 'unreadable') throw refusal(first, drafts.usual.length > 1);

  const { id_path, ...reading } = first.failure?.guess ?? {};
  const readable = { ...first.draft, upstream: { ...first.draft.upstream, ...reading } };
  const isApplication = readable.upstream.url !== undefined;
  const withSession = wasAnswered(first) && isApplication && (await findSession(trial.send, readable, id_path, notes));
  const { draft, answer, failure } = withSession || (first.failure?.guess ? await trial.send(readable) : first);
  // An application has instructions of its own, even if its requests have room for more.
  const takesTurns = placeholdersIn(draft.upstream.body).some((name) => name.endsWith('messages'));
  return {
    target: {
      name: new URL(upstreamUrls(draft.upstream)[0] ?? '').host,
      ...draft,
      ...(takesTurns && { capabilities: { system_prompt: false } }),
    },
    answer: answer ?? null,
    /** Why the settings are not complete. */
    problem: failure ? `${failure.message} If the application answers later, add poll.` : null,
    notes,
  };
}

export type Discovery = Awaited<ReturnType<typeof discoverTarget>>;

const wasAnswered = ({ answer, failure }: Outcome) => answer !== undefined || failure?.guess !== undefined;

function refusal({ failure }: Outcome, wasGuessing: boolean) {
  const advice =
    failure?.kind === 'credentials'
      ? ' Sign in to the application, and copy a fresh request as a curl command.'
      : wasGuessing && failure?.kind !== 'unreachable'
        ? ' None of the usual bodies suits it: give a curl command instead.'
        : '';
  return badInput(
    `The test prompt got no answer. ${failure?.message.replace(KEY_ADVICE, '').replace(/\.?$/, '.')}${advice}`,
  );
}

async function findBody(send: Try, drafts: { usual: Draft[]; wrong?: Draft; everyField?: Draft }, notes: string[]) {
  const { usual, wrong, everyField } = drafts;
  let outcome = wrong && (await send(wrong));
  if (everyField && (!outcome || wasAnswered(outcome))) {
    notes.push('It is not known which field the application reads, so the body has the prompt in each usual one.');
    return send(everyField);
  }
  for (const draft of usual) {
    if (outcome && ['unreachable', 'credentials', 'model'].includes(outcome.failure?.kind ?? '')) break;
    outcome = await send(draft);
    if (wasAnswered(outcome)) break;
  }
  return outcome as Outcome;
}

/** Tries the application's own ids and then ours, over two turns, so that each probe gets a conversation to itself. */
async function findSession(send: Try, draft: Draft, id_path: string | undefined, notes: string[]) {
  const upstream = withSessionId(draft.upstream, id_path);
  if (!upstream) return undefined;
  for (const session of id_path ? [{ id_path }, {}] : [{}]) {
    const outcome = await send({ ...draft, upstream: { ...upstream, session } }, TWO_TURNS);
    if (outcome.answer !== undefined && (!id_path || outcome.keptId)) return outcome;
  }
  if (withSessionId(draft.upstream)) {
    notes.push(
      'The application took no new conversation id, so all probes would share the copied one. Set session.start.',
    );
  }
  return undefined;
}

/** A hidden target that takes each draft in turn. Its secrets are erased at the end. */
function startTrial(services: Services, by: Principal) {
  const id = newId('agt');
  let last: ReturnType<typeof toInput> | undefined;
  const toInput = (draft: Draft) => parse(targetInputSchema, { name: 'test of a new target', ...draft });
  const approve = (ticketId: string) =>
    void decideMany(services, [ticketId], { status: 'APPROVED', by, reason: 'Connection test' }).catch(() => undefined);

  const send: Try = async (draft, messages = [GREETING]) => {
    const input = toInput(draft);
    if (last) await changeTarget(services, id, { input });
    else await insertTarget(services, input, { id, key_hash: null, internal: true });
    last = input;
    const submission = { request: { messages, max_tokens: 256 }, source: 'connection_test' } as const;
    const ended = await services.gateway.submit({ kind: 'server', agent_id: id }, submission, { onTicket: approve });
    const { sent, answer, failure, decision } = await getTicket(services.db, ended.id);
    if (!answer || failure)
      return { draft, failure: failure ?? { kind: 'rejected', message: `It was denied: ${decision?.reason}` } };
    const sentId = findSentId(draft.upstream, sent);
    return { draft, answer: answer.text, keptId: sentId === undefined || ended.raw?.includes(sentId) };
  };

  async function erase(): Promise<void> {
    if (last)
      await changeTarget(services, id, { input: { ...last, upstream: maskUpstream(last.upstream) }, archived: true });
  }
  return { send, [Symbol.asyncDispose]: erase };
}

function findSentId({ body }: Upstream, sent: { body?: unknown } | null): string | undefined {
  const place = listLeaves(body)
    .find(({ value }) => value === '{{session_id}}')
    ?.steps.join();
  const found = listLeaves(sent?.body).find(({ steps }) => steps.join() === place);
  return found && String(found.value);
}
