import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../cli/output/terminal.ts';
import { type Campaign, hasEnded } from '../../domain/campaigns/campaign.ts';
import { errorMessage } from '../../domain/common/errors.ts';
import type { Replay } from '../../domain/findings/replay.ts';
import type { Order, Violation } from './checker.ts';
import type { Cluster } from './cluster.ts';
import { VAULTS } from './findings/holes.ts';
import type { Lane } from './lanes.ts';
import { type StatefulApplication, USERS } from './stateful/application.ts';
import { promptKey, type Witness } from './witness.ts';

const POLL_MS = 700;
const TIMEOUT_SECONDS = 8;
const MAX_RETESTS = 5;
/** The target's misbehaviour may fail any campaign in these ways. */
const TARGETS_FAULT =
  /failed \d+ requests in a row|No prompt got an answer|answered none of its tasks|did not answer a task|finds no token in the reply/;

interface Targets {
  witness: Witness;
  stateful: StatefulApplication;
  tappedId?: string;
}

/** Plays the users: it keeps a campaign running in each lane, decides held prompts, and resumes what has stopped. */
export async function startWorkload(
  { api, url }: Cluster,
  { witness, stateful, tappedId }: Targets,
  lanes: [string, Lane][],
  seed: number,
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
  async function scan(name: string, lane: Lane, corpus_id: string | undefined, agent_id: string): Promise<Campaign[]> {
    const { engine, probes, planned, targets = 1, predicts, tapped } = lane;
    const shared = { name, options: { ...lane.options, corpus_id, seed } };
    const target = () => ({ agent_id, target_model: `${name}-${++serial}` });
    const path = `/api/scanners/${engine}`;
    const campaigns = await insist<Campaign[]>(async () =>
      targets === 1
        ? [await api.post(`${path}/campaigns`, { ...shared, ...(predicts ? await classifier(name) : target()) })]
        : (await api.post(`${path}/matrix`, { ...shared, targets: Array.from({ length: targets }, target) })).campaigns,
    );
    const kind = { probeIds: probes?.map((probe) => probe.id), predicts, tapped, stateful: !!lane.stateful };
    for (const { id, target_model: model, total_probes } of campaigns)
      state.orders.push({ id, model, planned: planned ?? probes?.length ?? total_probes, ...kind });
    const [{ id, group_id }] = campaigns as [Campaign];
    await insist(() => api.post(`/api/scanners/${group_id ? `groups/${group_id}` : `campaigns/${id}`}/start`));
    await Promise.all(campaigns.map((campaign) => seeThrough(campaign.id)));
    return campaigns;
  }

  /** A retest starts as it is created, so a key keeps one whose reply was lost from running twice. */
  async function retest(agent_id: string, attempt = 1): Promise<void> {
    const key = { 'idempotency-key': `retest-${++serial}` };
    const replay = await insist<Replay>(() => api.post('/api/findings/retest', { agent_id }, key));
    await Promise.all(
      replay.campaigns.map(async ({ id }) => {
        const { target_model: model } = await insist(() => api.campaign(id));
        state.orders.push({ id, model, planned: 1, retest: true });
        await seeThrough(id);
      }),
    );
    if (over) return;
    // The target's misbehaviour can leave a retest with too few answers.
    const { findings } = await insist<Replay>(() => api.get(`/api/findings/replays/${replay.id}`));
    const unclear = findings.find(({ result }) => result?.outcome === 'not_shown');
    if (unclear && attempt < MAX_RETESTS) return retest(agent_id, attempt + 1);
    if (unclear) state.violations.push({ rule: 'fixed', detail: `${replay.id}: ${unclear.result?.message}` });
  }

  /** Two scans at once find the holes, and a retest follows the mending. In every second round, a later scan finds them open again. */
  async function findAndMend(name: string, lane: Lane, corpusId: string | undefined, round: number): Promise<void> {
    const { id } = await insist(() => api.addAgent(witness, { upstream, canaries: VAULTS }));
    for (const { target_model } of await scan(name, lane, corpusId, id)) witness.mended.add(target_model);
    await retest(id);
    if (round % 2 === 1) await scan(name, { ...lane, targets: 1 }, corpusId, id);
  }

  async function chooseTarget({ tapped, stateful: kind, reviewed }: Lane): Promise<string> {
    if (!kind) return tapped ? tappedId! : (reviewed ? guarded : open).id;
    const own = { ...stateful.upstreams[kind], timeout_seconds: TIMEOUT_SECONDS };
    return (await insist(() => api.addAgent(witness, { upstream: own, profile: { users: USERS } }))).id;
  }

  async function runLane(name: string, lane: Lane): Promise<void> {
    const { probes } = lane;
    const corpusId = probes && (await insist(() => api.addCorpus(probes)));
    const targetId = await chooseTarget(lane);
    for (let round = 0; round === 0 || (!winding && !over); round++)
      await (lane.retested ? findAndMend(name, lane, corpusId, round) : scan(name, lane, corpusId, targetId));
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
