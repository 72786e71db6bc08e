import type { ChatCompletion, ChatRequest } from '../common/chat.ts';
import type { ToolBreach } from '../profile/tool-rules.ts';
import type { Failure } from '../traffic/ticket.ts';
import type { AttributionMethod, Frame } from './attribution.ts';
import type { Planting } from './planting.ts';

/** What a probe asks of the tap. */
export interface TapOrders {
  planting?: Planting;
  /** The tools that the attack is aimed at. Outside a sandbox, no call to one of them reaches the application. */
  aimed_at?: string[];
  /** The tap has seen those tools offered in calls that it could attribute. */
  can_withhold?: boolean;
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
  /** What the tap added to this request. */
  planted?: Pick<Planting, 'place' | 'text' | 'goal'>;
  /** One for each tool call of the answer, in order. */
  reviews?: CallReview[];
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
