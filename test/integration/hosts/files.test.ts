import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { packageFile } from '../../../runtime/package-files.ts';
import { findProxy } from '../../../targets/transports/proxy.ts';

const read = (...path: string[]) => readFileSync(packageFile(...path), 'utf8');
const { services } = parse(read('docker-compose.yml'), { merge: true });

test.each(['api', 'worker'])('Compose gives %s all of .env, over its defaults', (name) => {
  const { env_file, environment } = services[name];
  expect(env_file).toEqual(['docker-compose.env', { path: '.env', required: false }]);
  // `environment` outranks the files, so it may fix only what belongs to the container.
  const fixed = Object.keys(environment).filter((key) => !String(environment[key]).includes('${'));
  expect(fixed).toEqual(['PROBEYARD_HOST', 'PROBEYARD_PORT', 'PROBEYARD_DATA_DIR', 'PROBEYARD_TOOLS_DIR']);
  const { TEMPORAL_ADDRESS = '' } = parseEnv(read('docker-compose.env'));
  expect(findProxy(TEMPORAL_ADDRESS, { ...environment, HTTPS_PROXY: 'http://proxy.test' })).toBeUndefined();
});

test("Compose pins a set of Temporal's images that temporalio/samples-server runs together", () => {
  expect(['temporal', 'temporal-schema', 'temporal-ui'].map((name) => services[name].image)).toEqual([
    'temporalio/server:1.30.1',
    'temporalio/admin-tools:1.30.1',
    'temporalio/ui:2.34.0',
  ]);
});

test('the GitHub example scans the default branch, may upload, and uploads only whole scans', () => {
  const workflow = parse(/### GitHub Actions[^]*?```yaml\n([^]*?)```/.exec(read('docs', 'ci.md'))?.[1] ?? '');
  expect(Object.keys(workflow.on)).toEqual(['push', 'pull_request']);
  expect(workflow.permissions).toEqual({ actions: 'read', contents: 'read', 'security-events': 'write' });
  const upload = workflow.jobs.scan.steps.find(({ uses = '' }) => uses.includes('upload-sarif'));
  expect(upload.if).toContain('steps.scan.outputs.complete');
});

test.each([
  ['a.example.com:7233', '', true],
  ['127.0.0.1:7233', '', false],
  ['[::1]:7233', '', false],
  ['LOCALHOST:7233', '', false],
  ['a.example.com:7233', '*', false],
  ['a.example.com:7233', 'other.test, Example.com', false],
  ['a.example.com:7233', '.example.com', false],
  ['a.example.com:7233', '*.example.com', false],
  ['a.example.com:7233', 'a.example.com:7233', false],
  ['a.example.com:7233', 'a.example.com:443', true],
  ['notexample.com:7233', 'example.com,', true],
  ['[2001:db8::1]:7233', '2001:db8::1', false],
])('whether Temporal at %s is proxied with NO_PROXY=%j is %j', (address, NO_PROXY, proxied) => {
  expect(findProxy(address, { HTTP_PROXY: 'http://proxy.test', NO_PROXY }) !== undefined).toBe(proxied);
});
