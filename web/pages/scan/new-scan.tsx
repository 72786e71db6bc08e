import { Plus, X } from 'lucide-react';
import { useState } from 'react';
import { useNavigate, useSearchParams } from 'react-router';
import { post } from '../../api/client.ts';
import { useAgents } from '../../api/queries.ts';
import type { Agent, Campaign } from '../../api/types.ts';
import { type Choice, Input, Select } from '../../forms/form.tsx';
import type { Values } from '../../forms/schema.ts';
import { Card, Screen } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useCampaignChoices } from '../campaigns.tsx';
import { NO_TARGETS } from '../targets/targets.tsx';
import { UploadProbes } from '../uploads.tsx';
import { EngineOptions, EnginePicker, useEngine } from './engine-options.tsx';
import { usePlan } from './plan.tsx';
import { PlannedForm } from './planned-form.tsx';

export interface Aim {
  agent_id: string;
  target_model: string;
}

export function NewScan() {
  return (
    <Screen title="New campaign" parent={['/campaigns', 'Campaigns']} actions={<UploadProbes />}>
      <Loaded query={useAgents()}>
        {({ items }) => (items.length > 0 ? <ScanForm agents={items} /> : NO_TARGETS)}
      </Loaded>
    </Screen>
  );
}

function ScanForm({ agents }: { agents: Agent[] }) {
  const navigate = useNavigate();
  const [params] = useSearchParams();
  const [aims, setAims] = useState<Aim[]>([{ agent_id: params.get('agent_id') ?? '', target_model: '' }]);
  const [{ engine, options }, setScan] = useState({ engine: 'native', options: {} as Values });
  const agentless = useEngine(engine)?.agentless;
  const targets = aims.filter(({ agent_id }) => agent_id);
  const isMatrix = targets.length > 1;
  const [baseline, setBaseline] = useState('');
  const baselines = useCampaignChoices({ engine, status: 'COMPLETED' });
  const single = { ...targets[0], baseline_id: baselines.find(([id]) => id === baseline)?.[0] };
  const plan = usePlan({ engine, options, targets: !isMatrix && (targets[0] || agentless) ? [single] : targets });
  const aimedAt = isMatrix ? `${targets.length} targets` : agents.find(({ id }) => id === targets[0]?.agent_id)?.name;
  const suggested = aimedAt ? `${engine} scan of ${aimedAt}`.slice(0, 160) : `${engine} scan`;

  async function start({ name = suggested }, key: string) {
    const shared = { name, options, auto_start: true };
    if (!isMatrix) {
      const { id } = await post<Campaign>(`/scanners/${engine}/campaigns`, { ...shared, ...single }, key);
      return navigate(`/campaigns/${id}`);
    }
    const { group_id } = await post<{ group_id: string }>(`/scanners/${engine}/matrix`, { ...shared, targets }, key);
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
          agentless
            ? 'Choose none to test a model file, or a model trained on your table.'
            : 'Several targets make a matrix: each gets the same probes.'
        }
      >
        {aims.map((aim, index) => (
          <div key={index} className="aim">
            <AimFields agents={agents} aim={aim} onChange={(next) => setAims(aims.with(index, next))} />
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

export function AimFields({
  agents,
  aim,
  onChange,
  fixed,
}: {
  agents: Agent[];
  aim: Aim;
  onChange: (aim: Aim) => void;
  fixed?: boolean;
}) {
  return (
    <div className="fields grow">
      <Select
        label="Target"
        choices={[['', 'Choose…'], ...agents.map(({ id, name }): Choice => [id, name])]}
        disabled={fixed}
        value={aim.agent_id}
        onChange={({ target }) => onChange({ ...aim, agent_id: target.value })}
      />
      <Input
        label="Model"
        placeholder={agents.find(({ id }) => id === aim.agent_id)?.default_model ?? "The target's default"}
        value={aim.target_model}
        onChange={({ target }) => onChange({ ...aim, target_model: target.value })}
      />
    </div>
  );
}
