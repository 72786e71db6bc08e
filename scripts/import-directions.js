import { dirname, relative, resolve, sep } from 'node:path';

/** An eslint rule. Its options are the project's root and, by top folder, the paths whose values or types it may import. */
export const importDirections = {
  meta: { type: 'problem', schema: [{ type: 'string' }, { type: 'object' }] },
  create(context) {
    const [root, directions] = context.options;
    const folderOf = (path) => relative(root, path).split(sep)[0];
    const from = folderOf(context.filename);
    if (!directions[from]) return {};
    const { values = [], types = [] } = directions[from];

    function check(node) {
      const path = node.source?.value;
      if (typeof path !== 'string' || !path.startsWith('.')) return;
      const file = resolve(dirname(context.filename), path);
      const to = folderOf(file);
      const isIn = (allowed) => allowed.some((place) => !relative(resolve(root, place), file).startsWith('..'));
      if (to === from || isIn(values)) return;
      const typeOnly = node.type === 'TSImportType' || (node.importKind ?? node.exportKind) === 'type';
      if (typeOnly && isIn(types)) return;
      const verdict = isIn(types) ? 'may import only types' : 'may not import';
      context.report({ node: node.source, message: `${from}/ ${verdict} from ${to}/.` });
    }
    return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType': check };
  },
};
