import { useGet } from '../../api/queries.ts';
import type { Advice } from '../../forms/schema-fields.tsx';
import type { Schema } from '../../forms/schema.ts';

/** One kind of upstream. `x-form` names the fields that nearly everyone fills in. */
type KindSchema = Schema & { title: string; 'x-form': Advice };

type OpenApi = {
  paths: { '/api/agents': { post: { requestBody: { content: { 'application/json': { schema: Schema } } } } } };
};

export const useOpenApi = () => useGet<OpenApi>('/openapi.json', { fixed: true });

/** The schema of a target, and of each kind of upstream by its name. */
export function readKinds({ paths }: OpenApi) {
  const { schema } = paths['/api/agents'].post.requestBody.content['application/json'];
  const kinds = (schema.properties?.upstream?.oneOf ?? []) as KindSchema[];
  return { schema, kinds: new Map(kinds.map((kind) => [String(kind.properties?.kind?.const), kind])) };
}

export function useKindLabel(kind: string): string | undefined {
  const { data } = useOpenApi();
  return data && readKinds(data).kinds.get(kind)?.title;
}
