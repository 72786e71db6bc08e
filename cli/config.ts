import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { parse } from '../domain/common/errors.ts';
import { httpUrl, listOf } from '../domain/common/fields.ts';

export const portSchema = z.coerce.number('must be a port number').int().min(0).max(65_535);
const seconds = z.coerce.number().positive();
const secretKey = z.string().min(32, 'must have at least 32 characters; try `openssl rand -hex 32`');

const environmentSchema = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
    .optional(),
  TEMPORAL_ADDRESS: z.string().optional(),
  TEMPORAL_NAMESPACE: z.string().default('default'),
  TEMPORAL_UI_URL: httpUrl.optional(),
  TEMPORAL_API_KEY: z.string().optional(),
  TEMPORAL_TLS: z.stringbool().optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: z.string().optional(),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional(),
  PROBEYARD_HOST: z.string().default('127.0.0.1'),
  PROBEYARD_PORT: portSchema.default(8080),
  PROBEYARD_METRICS_PORT: portSchema.optional(),
  PROBEYARD_TRUST_PROXY: z.coerce.number().int().min(0).default(0),
  PROBEYARD_DATA_DIR: z.string().optional(),
  PROBEYARD_TOOLS_DIR: z.string(),
  PROBEYARD_SECRET_KEY: secretKey.optional(),
  PROBEYARD_PREVIOUS_SECRET_KEYS: listOf(secretKey).default([]),
  PROBEYARD_ADMIN_TOKEN: z
    .string()
    .regex(/^\S{16,}$/, 'must have at least 16 characters, and no spaces')
    .optional(),
  PROBEYARD_URL: httpUrl.optional(),
  PROBEYARD_TOKEN: z.string().optional(),
  PROBEYARD_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
  PROBEYARD_WORKER_ENGINES: listOf(z.string()).optional(),
  PROBEYARD_APPROVAL_GRACE_SECONDS: seconds.default(30),
  PROBEYARD_APPROVAL_RECHECK_SECONDS: seconds.default(300),
  PROBEYARD_SHARDS_PER_RUN: z.coerce.number().int().min(1).max(100).default(100),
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
