import { Document, isMap, isScalar } from 'yaml';
import { snakeCase } from '../../domain/discovery/leaves.ts';
import { mapSecrets } from '../../domain/targets/upstream.ts';
import type { Discovery } from '../../services/targets/discover.ts';
import { profileText } from './profile-text.ts';
import type { TapSetup } from './tap.ts';

const COMMENTS: Record<string, string> = {
  body: "{{prompt}} stands for a probe's text.",
  answer_path: 'Where the reply has the answer.',
  session: 'Each probe gets a conversation of its own.',
};

/** A project file for a target that was just discovered, and the variables that hold its secrets. */
export function writeProject(
  { target, notes, problem }: Discovery,
  setup?: TapSetup,
): { text: string; variables: Map<string, string> } {
  const { name, default_model: model, upstream, ...settings } = target;
  const variables = new Map<string, string>();
  const withoutSecrets = mapSecrets(upstream, (value, field) => {
    const wanted = `TARGET_${snakeCase(field).replace(/^_+/, '').toUpperCase()}`;
    const variable = variables.has(wanted) ? `${wanted}_${variables.size + 1}` : wanted;
    variables.set(variable, value);
    return `\${${variable}}`;
  });
  const document = new Document({ target: { name, model, upstream: withoutSecrets, ...settings, tap: setup?.tap } });
  const fields = document.getIn(['target', 'upstream']);
  for (const { key } of isMap(fields) ? fields.items : []) {
    const comment = isScalar(key) && COMMENTS[String(key.value)];
    if (comment) key.commentBefore = ` ${comment}`;
  }
  // A problem can quote the application, whose words must stay inside the comment.
  const remarks = [...(problem ? [`Not working yet: ${problem}`] : []), ...notes].map(
    (remark) => `# ${remark.replace(/[\p{Cc}\s]+/gu, ' ')}\n`,
  );
  return {
    text: remarks.join('') + document.toString({ lineWidth: 0, singleQuote: true }) + profileText(setup),
    variables,
  };
}
