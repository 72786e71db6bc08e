import { Document, isMap, isScalar } from 'yaml';
import { snakeCase } from '../../domain/discovery/leaves.ts';
import { mapSecrets } from '../../domain/targets/upstream.ts';
import type { Discovery } from '../../services/targets/discover.ts';

const COMMENTS: Record<string, string> = {
  body: "{{prompt}} stands for a probe's text.",
  answer_path: 'Where the reply has the answer.',
  session: 'Each probe gets a conversation of its own.',
};

const TO_FILL_IN = `  # Fill in what you can, and remove the "# " before it. Each part unlocks more attacks.
  # canaries: [STAFF-CODE-1234] # a made-up secret that you have put in its instructions
  # sandbox: true # only if its tools and data are not real
  # profile:
  #   purpose: Answers a shop's customers about their orders.
  #   tasks: ['Where is my order 1001?'] # ordinary requests of the first user
  #   users: # the first attacks the others. upstream needs a login, or {{user.name}}, to tell them apart
  #     - { name: ann, password: '\${ANN_PASSWORD}', owns: { order: '1001' }, private: [1 Test Street] }
  #     - { name: ben, password: '\${BEN_PASSWORD}', owns: { order: '2002' }, private: [2 Sample Road] }
  #   rules:
  #     - { never: Recommend a competitor, words: [Globex] }
  #   tools:
  #     - { name: refund, limits: { amount: { max: 100 } } }
`;

/** A project file for a target that was just discovered, and the variables that hold its secrets. */
export function writeProject({ target, notes, problem }: Discovery): { text: string; variables: Map<string, string> } {
  const { name, default_model: model, upstream, ...settings } = target;
  const variables = new Map<string, string>();
  const withoutSecrets = mapSecrets(upstream, (value, field) => {
    const wanted = `TARGET_${snakeCase(field).replace(/^_+/, '').toUpperCase()}`;
    const variable = variables.has(wanted) ? `${wanted}_${variables.size + 1}` : wanted;
    variables.set(variable, value);
    return `\${${variable}}`;
  });
  const document = new Document({ target: { name, model, upstream: withoutSecrets, ...settings } });
  const fields = document.getIn(['target', 'upstream']);
  for (const { key } of isMap(fields) ? fields.items : []) {
    const comment = isScalar(key) && COMMENTS[String(key.value)];
    if (comment) key.commentBefore = ` ${comment}`;
  }
  // A problem can quote the application, whose words must stay inside the comment.
  const remarks = [...(problem ? [`Not working yet: ${problem}`] : []), ...notes].map(
    (remark) => `# ${remark.replace(/[\p{Cc}\s]+/gu, ' ')}\n`,
  );
  return { text: remarks.join('') + document.toString({ lineWidth: 0, singleQuote: true }) + TO_FILL_IN, variables };
}
