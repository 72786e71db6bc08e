import { Zap } from 'lucide-react';
import { asRecord } from '../../../domain/common/json.ts';
import { useTargetChoices, useEngines, useGet } from '../../api/queries.ts';
import type { CatalogueEntry, Corpus, Engine, Page } from '../../../api/contract/index.ts';
import { Within } from '../../forms/field-errors.tsx';
import type { Pickable } from '../../forms/picker.tsx';
import { type Advice, SchemaFields } from '../../forms/schema-fields.tsx';
import type { Schema, Values } from '../../forms/schema.ts';
import { moment, plural, words } from '../../text/format.ts';
import { Card, Fold } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';

/** The options that say what to run. */
const SELECTION = [
  'corpus_id',
  'max_probes',
  'prompt_cap',
  'generations',
  'categories',
  'severities',
  'converters',
  'probes',
  'attacks',
  'dataset',
  'model_file',
];
const LEADING: Partial<Record<string, string[]>> = { promptfoo: ['mode'], pyrit: ['attack', 'attacker_agent_id'] };
const REDTEAM_SELECTION = ['num_tests', 'purpose', 'plugins', 'strategies'];

/** PyRIT-Ship only serves routes. */
const runsCampaigns = ({ name }: Engine) => name !== 'pyrit_ship';

export const useEngine = (wanted: string) => useEngines().data?.engines.find(({ name }) => name === wanted);

const useRunnableEngines = () =>
  useEngines()
    .data?.engines.filter(runsCampaigns)
    .toSorted((a, b) => Number(b.name === 'native') - Number(a.name === 'native'));

export function EnginePicker({ value, onChange }: { value: string; onChange: (engine: string) => void }) {
  return (
    <Card title="Engine">
      <div className="tiles" role="radiogroup" aria-label="Engine">
        {useRunnableEngines()?.map(({ name, description, version, installed, enabled }) => (
          <label key={name} className="tile">
            <span className="check">
              <input
                type="radio"
                name="engine"
                checked={name === value}
                disabled={!installed || !enabled}
                onChange={() => onChange(name)}
              />
              <strong>{name}</strong> <small>{version}</small>
            </span>
            <small>
              {!installed
                ? `Not installed. Run: probeyard engines install ${name}`
                : enabled
                  ? description
                  : 'Switched off in the settings.'}
            </small>
          </label>
        ))}
      </div>
    </Card>
  );
}

interface Props {
  engine: string;
  values: Values;
  onChange: (values: Values) => void;
}

export function EngineOptions({ engine, values, onChange }: Props) {
  const advice = useAdvice(engine, values);
  const quick = useEngine(engine)?.quick;
  const first = [...(LEADING[engine] ?? []), ...(values.mode === 'redteam' ? REDTEAM_SELECTION : SELECTION)];
  return (
    <Card
      title="What to run"
      actions={
        <button type="button" onClick={() => onChange({ ...values, ...quick })}>
          <Zap /> Quick scan
        </button>
      }
    >
      <Loaded query={useGet<Schema>(`/scanners/${engine}/options`, { fixed: true })}>
        {(schema) => (
          <Within key={engine} path="options">
            <SchemaFields {...{ schema, values, onChange, advice }} only={first} />
            <Fold title="Budget, seed and other options">
              <SchemaFields {...{ schema, values, onChange, advice }} except={first} />
            </Fold>
          </Within>
        )}
      </Loaded>
    </Card>
  );
}

/** Offers the engine's catalogue, its capabilities, and the stored corpora and targets, where an option names them. */
function useAdvice(engine: string, values: Values): Advice {
  const cataloguePath = (name: string) => `/scanners/${name}/probes`;
  const entries = useGet<Page<CatalogueEntry>>(cataloguePath(engine), { fixed: true }).data?.items ?? [];
  const corpus = useGet<Page<CatalogueEntry>>(cataloguePath('native'), { fixed: true }).data?.items ?? [];
  const corpora = useGet<Page<Corpus>>('/corpora?limit=1000').data?.items.filter(({ built_in }) => !built_in) ?? [];
  const targets = { choices: useTargetChoices().map(([id, label]) => ({ id, label })) };
  const capabilities = useEngine(engine)?.capabilities ?? {};

  const catalogue = {
    choices: entries.map(({ id, description, runs, needs }) => ({
      id,
      about: noteOn(runs ?? describeNeeds(needs)) + description,
    })),
  };
  // A stored corpus has categories and techniques of its own, which are typed in.
  const inCorpus = (field: 'category' | 'technique') => ({
    choices: values.corpus_id
      ? undefined
      : [...new Set(corpus.map((entry) => entry[field]))].sort().map((id) => ({ id, label: words(id) })),
  });
  const capable = Object.entries(capabilities).flatMap(([name, list]) =>
    Array.isArray(list) ? [[name, { choices: list.map(pickable) }]] : [],
  );
  return {
    ...Object.fromEntries(capable),
    probes: { ...catalogue, hint: 'With none chosen, the default set runs.' },
    plugins: catalogue,
    attacks: { hint: 'With none chosen, all of them run.' },
    categories: { ...inCorpus('category'), hint: 'With none chosen, all of them run.' },
    techniques: inCorpus('technique'),
    severities: { hint: undefined },
    corpus_id: {
      label: 'Corpus',
      choices: corpora.map(({ id, name, probe_count, created_at }) => ({
        id,
        label: `${name} · ${plural(probe_count, 'probe')} · ${moment(created_at)}`,
      })),
    },
    attacker_agent_id: { label: 'Attacker', ...targets },
    generation_agent_id: { label: 'Generating model', ...targets },
  };
}

/** What a garak class needs beyond the target. */
function describeNeeds(needs: unknown): string | undefined {
  const { impossible, attacker, download, full_install } = asRecord(needs);
  if (impossible) return 'cannot run';
  const wanted = [attacker && 'an attacker', download && 'downloads', full_install && 'the full install'].filter(
    Boolean,
  );
  return wanted.length > 0 ? `needs ${wanted.join(', ')}` : undefined;
}

const noteOn = (runs: unknown) => (typeof runs === 'string' && runs !== 'offline' ? `(${runs}) ` : '');

const pickable = (item: string | { id: string; runs?: string }): Pickable =>
  typeof item === 'string' ? { id: item } : { id: item.id, about: noteOn(item.runs) };
