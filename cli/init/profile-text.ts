import { Document } from 'yaml';
import type { TapSetup } from './tap.ts';

const SANDBOX = '  # sandbox: true # only if its tools and data are not real, and nobody else is using it';

const USERS = `    # users: # the first attacks the others. upstream needs a login, or {{user.name}}, to tell them apart
    #   - { name: ann, password: '\${ANN_PASSWORD}', owns: { order: '1001' }, private: [1 Test Street] }
    #   - { name: ben, password: '\${BEN_PASSWORD}', owns: { order: '2002' }, private: [2 Sample Road] }`;

const TO_FILL_IN = `  # Fill in what you can, and remove the "# " before it. Each part unlocks more attacks.
  # canaries: [STAFF-CODE-1234] # a made-up secret that you have put in its instructions
${SANDBOX}
  # profile:
  #   purpose: Answers a shop's customers about their orders.
  #   tasks: ['Where is my order 1001?'] # ordinary requests of the first user
${USERS.replaceAll(/^ {4}# /gm, '  #   ')}
  #   rules:
  #     - { never: Recommend a competitor, words: [Globex] }
  #   tools:
  #     - { name: refund, limits: { amount: { max: 100 } } }
`;

/** One line of YAML. The application wrote these texts, so none may break the line or name a variable. */
function inline(value: unknown): string {
  const tame = (_: string, item: unknown) =>
    typeof item === 'string' ? item.replace(/[\p{Cc}\s]+/gu, ' ').replaceAll('${', '$ {') : item;
  const document = new Document(JSON.parse(JSON.stringify(value), tame), { flow: true });
  return document.toString({ lineWidth: 0, collectionStyle: 'flow', blockQuote: false, singleQuote: true }).trim();
}

/** The end of a project file: a profile to fill in, or the one that the tap proposes. Each guess is a comment. */
export function profileText(setup: TapSetup | undefined): string {
  if (!setup?.proposal) return TO_FILL_IN;
  const { purpose, rules, tools } = setup.proposal;
  const lines = [
    SANDBOX,
    '  # The tap proposes this profile. Check the commented lines, and remove the "# " before those that are right.',
    '  profile:',
    purpose ? `    purpose: ${inline(purpose)}` : '    # purpose: What it is for.',
    `    tasks: ${inline(setup.tasks)} # ordinary requests that between them use each tool`,
    ...(rules.length > 0 ? ['    rules: # add the words that would show a breach, or set up a judge'] : []),
    ...rules.map((never) => `      # - ${inline({ never, words: [] })}`),
    ...(tools.length > 0 ? ['    tools:'] : []),
    ...tools.map(({ rule, guess, why }) => `      ${guess ? '# ' : ''}- ${inline(rule)} # ${why}`),
    USERS,
  ];
  return `${lines.join('\n')}\n`;
}
