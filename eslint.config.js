import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { importDirections } from './scripts/import-directions.js';

const CORE = ['domain', 'runtime', 'db', 'targets', 'gateway', 'graders', 'engines', 'services', 'activities'];
const below = (folder) => CORE.slice(0, CORE.indexOf(folder));

/** What each folder may import, besides itself. `test/` and `bench/` may import anything. */
const DIRECTIONS = {
  ...Object.fromEntries(CORE.map((folder) => [folder, { values: below(folder) }])),
  // An engine reads stored data only through the functions of its context.
  engines: { values: below('engines').filter((folder) => folder !== 'db') },
  workflows: { values: ['domain'], types: ['activities'] },
  worker: { values: [...CORE, 'workflows'] },
  api: { values: [...CORE, 'workflows'] },
  cli: { values: [...CORE, 'workflows', 'worker', 'api'] },
  web: {
    values: ['domain/common/chat.ts', 'domain/common/json.ts', 'domain/common/wording.ts'],
    types: ['api/contract'],
  },
};

const QUERIES_IN_DB = 'Queries belong in db/.';

export default defineConfig(
  globalIgnores(['dist', 'coverage', '.probeyard', 'test/**/fixtures']),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    plugins: { probeyard: { rules: { 'import-directions': importDirections } } },
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      'probeyard/import-directions': ['error', import.meta.dirname, DIRECTIONS],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'max-lines': ['error', 350],
      // Prompts and answers are hostile text, and the code that handles them has to name control characters.
      'no-control-regex': 'off',
    },
  },
  {
    // A promise that nobody awaits loses its error, and with it perhaps a ticket. Finding those takes types.
    files: [...CORE, 'workflows', 'worker', 'api', 'cli'].map((folder) => `${folder}/**/*.ts`),
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/await-thenable': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  {
    // The embedded PostgreSQL connects once at its start-up, before there is a database to open.
    ignores: ['db/**', 'test/**', 'bench/**', 'runtime/embedded/postgres.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^(pg|pg-.*|kysely|mikro-orm|@mikro-orm/.*)$', message: QUERIES_IN_DB }] },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'CallExpression[callee.property.name=/^(query|prepared)$/]', message: QUERIES_IN_DB },
        {
          selector: "MemberExpression[property.name='em'], ObjectPattern > Property[key.name='em']",
          message: QUERIES_IN_DB,
        },
      ],
    },
  },
  { files: ['web/**'], languageOptions: { globals: globals.browser } },
);
