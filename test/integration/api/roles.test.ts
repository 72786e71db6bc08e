import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ROUTES } from '../../../api/routes/index.ts';
import { ROLES } from '../../../domain/common/principal.ts';
import { useProduct } from '../../support/fixtures.ts';
import { connectMcp, overHttp } from '../../support/mcp.ts';
import type { Json } from '../../support/product.ts';
import { startTarget, type Target } from '../../support/target.ts';
import { ROUTE_ROLES, TOOL_ROLES } from './roles.ts';

const product = useProduct();
const keyOf = ({ method, path }: { method: string; path: string }) => `${method.toUpperCase()} ${path}`;
const rank = (role: string) => (ROLES as readonly string[]).indexOf(role);
const entriesOf = (table: Record<string, string[]>) =>
  Object.entries(table).flatMap(([role, names]) => names.map((name) => [name, role] as const));

/** Signing out would end the session that the walk is using. */
const SIGN_OUT = 'DELETE /api/session';
const walk = entriesOf(ROUTE_ROLES).toSorted(([a], [b]) => Number(a === SIGN_OUT) - Number(b === SIGN_OUT));
const guarded = walk.filter(([, role]) => role !== 'public');

let ship: Target;
beforeAll(async () => {
  // The one route that calls out without being given anything.
  ship = await startTarget();
  await product.patch('/api/settings', { integrations: { pyrit_ship: { url: ship.url } } });
});
afterAll(() => ship.close());

/** Asks for something that does not exist, with a body that no route takes, so that an admitted call does nothing. */
async function knock(route: string, headers: Record<string, string>): Promise<number | 'admitted'> {
  const [method = '', path = ''] = route.split(' ');
  const url = product.url + path.replace(/:\w+/g, 'none');
  const response = await fetch(url, { method, headers, body: method === 'GET' ? undefined : '[]' });
  const code = response.ok ? await response.body?.cancel() : ((await response.json()) as Json).error?.code;
  expect([route, code]).not.toEqual([route, 'unknown_route']);
  expect([route, response.status]).not.toEqual([route, 500]);
  return response.status === 401 || response.status === 403 ? response.status : 'admitted';
}

async function outcomes(routes: typeof walk, headers: Record<string, string>) {
  const found: Record<string, number | 'admitted'> = {};
  for (const [route] of routes) found[route] = await knock(route, headers);
  return found;
}

const expected = (routes: typeof walk, outcome: (needed: string, route: string) => number | 'admitted') =>
  Object.fromEntries(routes.map(([route, needed]) => [route, outcome(needed, route)]));

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

async function signIn(token: string) {
  const init = { method: 'POST', headers: { 'x-requested-with': 'test' }, body: JSON.stringify({ token }) };
  const { headers } = await fetch(`${product.url}/api/session`, init);
  return { cookie: headers.get('set-cookie')?.split(';')[0] ?? '' };
}

test('every route is known here, with its role', () => {
  expect(Object.fromEntries(ROUTES.map((route) => [keyOf(route), route.role]))).toEqual(Object.fromEntries(walk));
  expect(ROUTES).toHaveLength(walk.length);
});

test('every route that a user can change something with is audited', () => {
  const silent = ROUTES.filter(({ method, role, audit }) => method !== 'get' && role !== 'public' && !audit);
  expect(silent.map(keyOf).sort()).toEqual([
    'POST /api/corpora/preview',
    'POST /api/mcp', // Its tools audit themselves.
    'POST /api/reports/campaign/:id',
    'POST /api/reports/campaign/:id/diff',
    'POST /api/reports/campaign/:id/gate', // It audits a retest when it starts one.
    'POST /api/scanners/:engine/plan',
  ]);
});

test.each(ROLES)('the role %s is admitted to its routes and no others, by token and by cookie', async (role) => {
  const { token } = await product.as(role);
  const byRole = expected(guarded, (needed) => (rank(role) >= rank(needed) ? 'admitted' : 403));
  expect(await outcomes(guarded, bearer(token))).toEqual(byRole);
  expect(await outcomes(guarded, { ...(await signIn(token)), 'x-requested-with': 'test' })).toEqual(byRole);
});

test('a cookie alone, as another site would send it, changes nothing', async () => {
  expect(await outcomes(guarded, await signIn(product.token))).toEqual(
    expected(guarded, (_needed, route) => (route.startsWith('GET') ? 'admitted' : 403)),
  );
});

test('without a role, only the public routes answer', async () => {
  const inPath = (route: string) => route.includes(':scan_token') && route.startsWith('GET');
  expect(await outcomes(walk, {})).toEqual(
    expected(walk, (needed, route) => (needed === 'public' && !inPath(route) ? 'admitted' : 401)),
  );
});

test('an agent key, a scan token and a disabled admin’s token have no role, and a role does not open the gateway', async () => {
  const agent = await product.addAgent('hardened');
  const scanToken = await product.post(`/api/agents/${agent.id}/scan-tokens`);
  const disabled = await product.as('admin');
  await product.patch(`/api/users/${(await disabled.get('/api/me')).id}`, { disabled: true });
  for (const secret of [agent.api_key, scanToken.token, disabled.token]) {
    expect(await outcomes(guarded, bearer(secret))).toEqual(expected(guarded, () => 401));
  }
  for (const route of ['POST /v1/chat/completions', 'GET /v1/models']) {
    const [admin, nobody, key] = [bearer(product.token), {}, bearer(agent.api_key)];
    expect(await Promise.all([admin, nobody, key].map((as) => knock(route, as)))).toEqual([401, 401, 'admitted']);
  }
});

test.each(ROLES)('the role %s may call its MCP tools and no others, and every tool is known here', async (role) => {
  const mcp = await connectMcp(overHttp(product.url, (await product.as(role)).token));
  const { tools } = await mcp.client.listTools();
  const found: Record<string, boolean> = {};
  for (const { name, inputSchema } of tools) {
    const { text } = await mcp.text(name, Object.fromEntries((inputSchema.required ?? []).map((key) => [key, 'none'])));
    expect(text).not.toMatch(/validation error|internal_error/i);
    found[name] = !text.includes('"code":"forbidden"');
  }
  const known = entriesOf(TOOL_ROLES).map(([name, needed]) => [name, rank(role) >= rank(needed)]);
  expect(found).toEqual(Object.fromEntries(known));
});

test('without a role, an MCP client cannot connect', async () => {
  await expect(connectMcp(overHttp(product.url))).rejects.toThrow('valid API token');
});
