import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../cli/output/terminal.ts';
import { type Campaign, hasEnded } from '../../domain/campaigns/campaign.ts';
import { errorMessage } from '../../domain/common/errors.ts';
import type { Order, Violation } from './checker.ts';
import type { Cluster } from './cluster.ts';
import type { Lane } from './lanes.ts';
import { promptKey, type Witness } from './witness.ts';

const POLL_MS = 700;
const TIMEOUT_SECONDS = 8;
/** The target's misbehaviour may fail any campaign in these ways. */
const TARGETS_FAULT =
  /failed \d+ requests in a row|No prompt got an answer|answered none of its tasks|did not answer a task/;

/** Plays the users: it keeps a campaign running in each lane, decides held prompts, and resumes what has stopped. */
export async function startWorkload(
  { api, url }: Cluster,
  witness: Witness,
  lanes: [string, Lane][],
  seed: number,
  tappedTargetId?: string,
) {
  const upstream = { kind: 'openai', base_url: witness.url, timeout_seconds: TIMEOUT_SECONDS };
  const [open, guarded] = [
    await api.addAgent(witness, { upstream }),
    await api.addAgent(witness, { upstream, require_approval: true }),
  ];
  const excuses = new Map<string, RegExp[]>();
  const state = { orders: [] as Order[], running: new Set<string>(), violations: [] as Violation[], resumes: 0 };
  let [winding, over, serial] = [false, false, 0];

  /** The API may be down, or its database. Any other refusal is a fault of the product or of this harness. */
  async function insist<T>(call: () => Promise<T>): Promise<T> {
    for (; ; await sleep(POLL_MS)) {
      try {
        return await call();
      } catch (error) {
        if (over || !(error instanceof TypeError || / answered 503/.test(errorMessage(error)))) throw error;
      }
    }
  }

  async function seeThrough(id: string): Promise<void> {
    state.running.add(id);
    for (; !over; await sleep(POLL_MS)) {
      const { status, error } = await insist(() => api.campaign(id));
      if (status === 'COMPLETED') break;
      if (!hasEnded(status)) continue;
      const ending = `${status}: ${error}`;
      say(`  ${id} ${ending.split('\n')[0]}`);
      if (![TARGETS_FAULT, ...(excuses.get(id) ?? [])].some((excuse) => excuse.test(ending)))
        state.violations.push({ rule: 'status', detail: `${id} ended for no reason that it was given. ${ending}` });
      state.resumes += 1;
      await insist(() => api.post(`/api/scanners/campaigns/${id}/resume`));
    }
    state.running.delete(id);
  }

  /** A prediction request names no model, so each campaign gets an address of its own. */
  async function classifier(name: string) {
    const target_model = `${name}-${++serial}`;
    const own = { kind: 'predict', url: `${witness.url}/predict/${target_model}`, timeout_seconds: TIMEOUT_SECONDS };
    return { agent_id: (await api.addAgent(witness, { upstream: own })).id, target_model };
  }

  /** A campaign is created and then started, so that one whose reply was lost never runs. */
  async function runLane(
    name: string,
    { engine, probes, planned, targets = 1, reviewed, predicts, tapped, ...lane }: Lane,
  ) {
    const corpus_id = probes && (await insist(() => api.addCorpus(probes)));
    do {
      const shared = { name, options: { ...lane.options, corpus_id, seed } };
      const agent_id = tapped ? tappedTargetId : (reviewed ? guarded : open).id;
      const target = () => ({ agent_id, target_model: `${name}-${++serial}` });
      const path = `/api/scanners/${engine}`;
      const campaigns = await insist<Campaign[]>(async () =>
        targets === 1
          ? [await api.post(`${path}/campaigns`, { ...shared, ...(predicts ? await classifier(name) : target()) })]
          : (await api.post(`${path}/matrix`, { ...shared, targets: Array.from({ length: targets }, target) }))
              .campaigns,
      );
      for (const { id, target_model: model, total_probes } of campaigns) {
        const probeIds = probes?.map((probe) => probe.id);
        state.orders.push({
          id,
          model,
          planned: planned ?? probes?.length ?? total_probes,
          probeIds,
          predicts,
          tapped,
        });
      }
      const [{ id, group_id }] = campaigns as [Campaign];
      await insist(() => api.post(`/api/scanners/${group_id ? `groups/${group_id}` : `campaigns/${id}`}/start`));
      await Promise.all(campaigns.map((campaign) => seeThrough(campaign.id)));
    } while (!winding && !over);
  }

  /** Denies about a quarter, by content, so that a prompt meets the same fate each time that it is held. */
  async function review(): Promise<void> {
    const { items } = await api.get('/api/tickets?status=PENDING&limit=20');
    const readVerb = ({ request }: { request: { messages: unknown } }) =>
      promptKey(request.messages).charCodeAt(0) % 4 === 0 ? 'deny' : 'approve';
    for (const [verb, tickets] of Map.groupBy(items as ({ id: string } & Parameters<typeof readVerb>[0])[], readVerb))
      await api.post(`/api/tickets/${verb}`, { ids: tickets.map(({ id }) => id) });
  }

  /** An application's own traffic through the API's gateway, outside any campaign. */
  const chat = () =>
    fetch(`${url}/v1/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${open.api_key}` },
      body: JSON.stringify({ model: 'application', messages: [{ role: 'user', content: `Question ${++serial}` }] }),
    }).then((reply) => reply.text());

  const background = [review, chat].map(async (act) => {
    while (!over)
      await act().then(
        () => sleep(POLL_MS),
        () => sleep(POLL_MS),
      );
  });
  const campaigns = Promise.all(
    lanes.map(([name, lane]) =>
      runLane(name, lane).catch((error: unknown) => {
        say(`  The lane ${name} has stopped: ${errorMessage(error)}`);
        state.violations.push({ rule: 'status', detail: `${name}: ${errorMessage(error)}` });
      }),
    ),
  );

  return Object.assign(state, {
    /** Says that a fault may make this campaign end in such a way. */
    excuse: (id: string, ending: RegExp) => void excuses.set(id, [...(excuses.get(id) ?? []), ending]),
    /** Starts no more campaigns, and gives the running ones some time to end. */
    async windDown(withinMs: number): Promise<void> {
      winding = true;
      await Promise.race([campaigns, sleep(withinMs, undefined, { ref: false })]);
      over = true;
      await Promise.all([campaigns, ...background]);
    },
  });
}

export type Workload = Awaited<ReturnType<typeof startWorkload>>;
