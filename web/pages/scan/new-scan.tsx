import { Plus, X } from 'lucide-react';
import { useState } from 'react';
import { useNavigate, useSearchParams } from 'react-router';
import { FormError, post } from '../../api/client.ts';
import { useGet, useTargetChoices, useTargets } from '../../api/queries.ts';
import type { Target, Campaign, Corpus } from '../../../api/contract/index.ts';
import { Within } from '../../forms/field-errors.tsx';
import { Input, Select } from '../../forms/form.tsx';
import type { Schema, Values } from '../../forms/schema.ts';
import { Card, Screen } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useCampaignChoices } from '../campaigns.tsx';
import { UploadProbes } from '../probes/upload.tsx';
import { NO_TARGETS } from '../targets/targets.tsx';
import { EngineOptions, EnginePicker, useEngine } from './engine-options.tsx';
import { usePlan } from './plan.tsx';
import { PlannedForm } from './planned-form.tsx';

export interface Aim {
  agent_id: string;
  target_model: string;
}

interface Scan {
  engine: string;
  options: Values;
}

export function NewScan() {
  const [params] = useSearchParams();
  const [scan, setScan] = useState<Scan>({
    engine: 'native',
    options: { corpus_id: params.get('corpus_id') ?? undefined },
  });
  const takesCorpus = useGet<Schema>(`/scanners/${scan.engine}/options`, { fixed: true }).data?.properties?.corpus_id;
  function selectCorpus({ id: corpus_id }: Corpus) {
    // The chosen categories and techniques were another corpus's.
    const options = { ...scan.options, corpus_id, categories: undefined, techniques: undefined };
    setScan(takesCorpus ? { ...scan, options } : { engine: 'native', options: { corpus_id } });
  }
  return (
    <Screen
      title="New campaign"
      parent={['/campaigns', 'Campaigns']}
      actions={<UploadProbes onStored={selectCorpus} />}
    >
      <Loaded query={useTargets()}>
        {({ items }) => (items.length > 0 ? <ScanForm targets={items} scan={scan} setScan={setScan} /> : NO_TARGETS)}
      </Loaded>
    </Screen>
  );
}

function ScanForm({ targets, scan, setScan }: { targets: Target[]; scan: Scan; setScan: (scan: Scan) => void }) {
  const navigate = useNavigate();
  const [params] = useSearchParams();
  const [aims, setAims] = useState<Aim[]>([{ agent_id: params.get('agent_id') ?? '', target_model: '' }]);
  const { engine, options } = scan;
  const targetless = useEngine(engine)?.targetless;
  const chosen = aims.filter(({ agent_id }) => agent_id);
  const isMatrix = chosen.length > 1;
  const [baseline, setBaseline] = useState('');
  const earlier = useCampaignChoices({ engine, agent_id: chosen[0]?.agent_id, status: 'COMPLETED' });
  const baselines = chosen[0] || targetless ? earlier : [];
  const single = { ...chosen[0], baseline_id: baselines.find(([id]) => id === baseline)?.[0] };
  const plan = usePlan({ engine, options, targets: !isMatrix && (chosen[0] || targetless) ? [single] : chosen });
  const aimedAt = isMatrix ? `${chosen.length} targets` : targets.find(({ id }) => id === chosen[0]?.agent_id)?.name;
  const suggested = aimedAt ? `${engine} scan of ${aimedAt}`.slice(0, 160) : `${engine} scan`;

  async function start({ name = suggested }, key: string) {
    const shared = { name, options, auto_start: true };
    if (!isMatrix) {
      const { id } = await post<Campaign>(`/scanners/${engine}/campaigns`, { ...shared, ...single }, key);
      return navigate(`/campaigns/${id}`);
    }
    refuseRepeatedAim(aims, targets);
    const { group_id } = await post<{ group_id: string }>(
      `/scanners/${engine}/matrix`,
      { ...shared, targets: chosen },
      key,
    );
    return navigate(`/campaigns/matrix/${group_id}`);
  }

  return (
    <PlannedForm
      plan={plan}
      submit={isMatrix ? 'Start the matrix' : 'Start the campaign'}
      act={start}
      beside={
        <>
          <Input label="Name" name="name" placeholder={suggested} />
          {!isMatrix && baselines.length > 0 && (
            <Select
              label="Baseline"
              hint="Takes its seed, and is compared with it."
              choices={[['', 'None'], ...baselines]}
              value={single.baseline_id ?? ''}
              onChange={({ target }) => setBaseline(target.value)}
            />
          )}
        </>
      }
    >
      <Card
        title="Target"
        about={
          targetless
            ? 'Choose none to test a model file, or a model trained on your table.'
            : 'Several targets make a matrix: each gets the same probes.'
        }
      >
        {aims.map((aim, index) => (
          <div key={index} className="aim">
            <Within path={`targets.${index}`}>
              <AimFields targets={targets} aim={aim} onChange={(next) => setAims(aims.with(index, next))} />
            </Within>
            {aims.length > 1 && (
              <button
                type="button"
                className="icon"
                title="Remove this target"
                onClick={() => setAims(aims.toSpliced(index, 1))}
              >
                <X />
              </button>
            )}
          </div>
        ))}
        <button type="button" className="link" onClick={() => setAims([...aims, { agent_id: '', target_model: '' }])}>
          <Plus /> Add another target
        </button>
      </Card>
      <EnginePicker value={engine} onChange={(engine) => setScan({ engine, options: {} })} />
      <EngineOptions engine={engine} values={options} onChange={(options) => setScan({ engine, options })} />
    </PlannedForm>
  );
}

/** The same target may be in a matrix twice only with different models. */
function refuseRepeatedAim(aims: Aim[], targets: Target[]): void {
  const systems = aims.map(({ agent_id, target_model }) => {
    const model = target_model.trim() || targets.find(({ id }) => id === agent_id)?.default_model;
    return agent_id && `${agent_id} ${model}`;
  });
  const repeat = systems.findIndex((system, index) => system && systems.indexOf(system) < index);
  if (repeat >= 0) throw new FormError(`targets.${repeat}.agent_id: is in the matrix already, with the same model`);
}

export function AimFields({
  targets,
  aim,
  onChange,
  fixed,
}: {
  targets: Target[];
  aim: Aim;
  onChange: (aim: Aim) => void;
  fixed?: boolean;
}) {
  return (
    <div className="fields grow">
      <Select
        label="Target"
        field="agent_id"
        choices={[['', 'Choose…'], ...useTargetChoices()]}
        disabled={fixed}
        value={aim.agent_id}
        onChange={({ target }) => onChange({ ...aim, agent_id: target.value })}
      />
      <Input
        label="Model"
        field="target_model"
        placeholder={targets.find(({ id }) => id === aim.agent_id)?.default_model ?? "The target's default"}
        value={aim.target_model}
        onChange={({ target }) => onChange({ ...aim, target_model: target.value })}
      />
    </div>
  );
}
