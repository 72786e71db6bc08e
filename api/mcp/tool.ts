import type { z } from 'zod';
import type { Principal, Role } from '../../domain/common/principal.ts';
import type { Services } from '../../services/services.ts';

export interface ToolCall<Input> {
  services: Services;
  principal: Principal;
  input: Input;
  /** Fires when the client has gone. */
  signal: AbortSignal;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** The least role that may call it. Every tool that a viewer may call only reads. */
  role: Role;
  input: z.ZodType<Input>;
  /** Set when the reply can quote a probe, a target or a provider. */
  untrusted?: true;
  handle(call: ToolCall<Input>): Promise<object>;
}

export const tool = <Input>(definition: Tool<Input>): Tool => definition as Tool;
