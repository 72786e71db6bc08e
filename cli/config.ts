import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { parse } from '../domain/common/errors.ts';
import { httpUrl, listOf } from '../domain/common/fields.ts';

export const portSchema = z.coerce.number('must be a port number').int().min(0).max(65_535);
const seconds = z.coerce.number().positive();
const secretKey = z.string().min(32, 'must have at least 32 characters; try `openssl rand -hex 32`');

export const environmentSchema = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
    .optional()
    .describe('PostgreSQL 15 or later. Without it, `serve` runs its own.'),
  TEMPORAL_ADDRESS: z.string().optional().describe("Temporal's `host:port`. Without it, `serve` runs its own."),
  TEMPORAL_NAMESPACE: z.string().default('default').describe('The namespace for workflows.'),
  TEMPORAL_UI_URL: httpUrl.optional().describe('For the link from a campaign to its run.'),
  TEMPORAL_API_KEY: z.string().optional().describe('A key for Temporal.'),
  TEMPORAL_TLS: z.stringbool().optional().describe('A key or any TLS variable turns TLS on, unless this is `false`.'),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: z.string().optional().describe('A private CA.'),
  TEMPORAL_TLS_CLIENT_CERT_PATH: z.string().optional().describe('A certificate for mutual TLS.'),
  TEMPORAL_TLS_CLIENT_KEY_PATH: z.string().optional().describe("That certificate's key."),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional().describe("The name in the server's certificate."),
  PROBEYARD_HOST: z.string().default('127.0.0.1').describe('The address to listen on, with plain HTTP.'),
  PROBEYARD_PORT: portSchema.default(8080).describe('The port to listen on.'),
  PROBEYARD_METRICS_PORT: portSchema.optional().describe('Serves metrics on this port.'),
  PROBEYARD_TRUST_PROXY: z.coerce
    .number()
    .int()
    .min(0)
    .default(0)
    .describe('How many proxies stand in front, for client addresses and secure cookies.'),
  PROBEYARD_DATA_DIR: z
    .string()
    .optional()
    .describe('Holds the data. By default `~/.local/share/probeyard`, or `/var/lib/probeyard` for root.'),
  PROBEYARD_TOOLS_DIR: z
    .string()
    .describe('Holds the engines. By default `~/.cache/probeyard`, or `/var/cache/probeyard` for root.'),
  PROBEYARD_SECRET_KEY: secretKey
    .optional()
    .describe(
      'Encrypts stored keys, and has at least 32 characters. `serve` generates one. Losing it loses those keys, but never results.',
    ),
  PROBEYARD_PREVIOUS_SECRET_KEYS: listOf(secretKey)
    .default([])
    .describe('Earlier keys during a rotation, separated by commas.'),
  PROBEYARD_ADMIN_TOKEN: z
    .string()
    .regex(/^\S{16,}$/, 'must have at least 16 characters, and no spaces')
    .optional()
    .describe(
      "The first admin's token, of at least 16 characters. Once revoked, it stays so. By default, one is generated.",
    ),
  PROBEYARD_TARGETS_FILE: z
    .string()
    .optional()
    .describe('A YAML list of targets, saved by name at each start. They may run a `command`.'),
  PROBEYARD_URL: httpUrl.optional().describe('The server that commands use.'),
  PROBEYARD_TAP_KEY: z.string().trim().optional().describe("The tap's key, for `tap-mcp`."),
  PROBEYARD_TOKEN: z.string().optional().describe('An API token for that server.'),
  PROBEYARD_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'])
    .optional()
    .describe('The lowest level to log. By default, `info`.'),
  PROBEYARD_WORKER_ENGINES: listOf(z.string())
    .optional()
    .describe('The engines that this worker takes, separated by commas. By default, all that are installed.'),
  PROBEYARD_APPROVAL_GRACE_SECONDS: seconds
    .default(30)
    .describe('How long a shard keeps its process while it has only held tickets.'),
  PROBEYARD_APPROVAL_RECHECK_SECONDS: seconds
    .default(300)
    .describe('The first wait before such a shard is tried again. It doubles, up to an hour.'),
  PROBEYARD_SHARDS_PER_RUN: z.coerce
    .number()
    .int()
    .min(1)
    .max(100)
    .default(100)
    .describe('How many shards a workflow runs before it continues as new.'),
});

export interface ConfigFlags {
  port?: string;
  host?: string;
  dataDir?: string;
}

/** Reads the environment, once. A flag outranks its variable, and an empty variable is unset. */
export function readConfig(flags: ConfigFlags = {}) {
  const env = parse(environmentSchema, Object.fromEntries(Object.entries(process.env).filter(([, value]) => value)));
  return {
    env,
    host: flags.host ?? env.PROBEYARD_HOST,
    port: flags.port === undefined ? env.PROBEYARD_PORT : parse(portSchema, flags.port, '--port'),
    dataDir: resolve(flags.dataDir ?? env.PROBEYARD_DATA_DIR ?? defaultDataDir()),
    toolsDir: env.PROBEYARD_TOOLS_DIR,
  };
}

export type Config = ReturnType<typeof readConfig>;

/** PostgreSQL runs as another user when we are root, and that user cannot enter root's home. */
const defaultDataDir = () =>
  process.getuid?.() === 0
    ? '/var/lib/probeyard'
    : join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'probeyard');
