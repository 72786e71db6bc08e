const project = (name) => ({
  displayName: name,
  roots: [`<rootDir>/test/${name}`],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { parser: { syntax: 'typescript' }, target: 'es2024', experimental: { keepImportAttributes: true } } },
    ],
  },
});

export default {
  // Unit tests need nothing installed, integration tests need PostgreSQL and Temporal, and engine tests the engines too.
  projects: ['unit', 'integration', 'engines'].map(project),
  testTimeout: 240_000,
  maxWorkers: 3, // Many tests wait for a lease or a retry, so three keep two cores busy.
};
