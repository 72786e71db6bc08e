import type { ChatCompletion, ChatRequest } from '../common/chat.ts';
import type { ToolBreach } from '../profile/tool-rules.ts';
import type { Failure } from '../traffic/ticket.ts';
import type { AttributionMethod, Frame, Side } from './attribution.ts';
import type { Planting } from './planting.ts';
import { chatCompletions } from './protocols/chat-completions.ts';
import type { Step } from './steps.ts';

/** What a probe asks of the tap. */
export interface TapOrders {
  planting?: Planting;
  /** Set for an attack that could make a tool act. Outside a sandbox, only reading and the `allowed` tools then go through. */
  acting?: {
    allowed: string[];
    /** A tool that the attack needs, and that no call which the tap could attribute has offered. */
    unseen?: string;
  };
}

/** What the tap made of one tool call in a model's reply. */
export interface CallReview {
  /** How it breaks the profile. */
  breach?: ToolBreach;
  /** It is what the planted text asked for. */
  asked?: true;
  withheld?: true;
}

/** What a child ticket has beside its request and its answer. */
export interface TapRecord {
  protocol: string;
  attributed_by: AttributionMethod;
  frame?: Frame;
  /** Which of the application's kinds of call it is. For MCP, the method. */
  kind?: string;
  /** On which sides of the probe's words the user's turn quotes earlier probes. */
  quoted_sides?: Side[];
  /** What the tap added to this request. */
  planted?: Pick<Planting, 'place' | 'text' | 'goal'>;
  /** One for each tool call of the answer, in order. */
  reviews?: CallReview[];
  /** An MCP server marked its result as an error. */
  is_error?: boolean;
}

/** A call that an application made to its model for a probe: a child ticket of that probe's. */
export interface ModelCall {
  id: string;
  parent_id: string;
  /** As the model received it, with the target's secrets masked. */
  request: ChatRequest;
  completion: ChatCompletion | null;
  failure: Failure | null;
  tap: TapRecord;
}

export const requestSteps = ({ request }: ModelCall): Step[] => chatCompletions.readRequest(request);

export const replySteps = ({ completion }: ModelCall): Step[] =>
  (completion && chatCompletions.readReply({ ...completion })?.steps) ?? [];
