import { isDeepStrictEqual } from 'node:util';
import type { Upstream } from './upstream.ts';

/** The settings that say how to sign in to a system, or how to talk to it and read it, and not which system it is. */
const CORRECTABLE = new Set([
  ...['api_key', 'oauth', 'secret_headers', 'secrets', 'tls', 'login', 'env'],
  ...['timeout_seconds', 'parameters', 'api_version', 'device', 'local_files_only'],
  ...['answer_path', 'tool_calls_path', 'stream', 'blocked', 'poll', 'end'],
]);

/** Whether an upstream still leads to the system that a campaign's frozen target names. */
export const isSameSystem = (frozenTarget: Record<string, unknown>, upstream: Upstream): boolean =>
  isDeepStrictEqual(identifyingSettings(frozenTarget.upstream as Upstream), identifyingSettings(upstream));

const identifyingSettings = (upstream: Upstream) => ({
  ...Object.fromEntries(Object.entries(upstream).filter(([name]) => !CORRECTABLE.has(name))),
  model: upstream.parameters?.set?.model,
});
