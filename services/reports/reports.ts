import { findGroup } from '../../db/campaigns/groups.ts';
import { readFindingIds } from '../../db/findings/examples.ts';
import { readTrials } from '../../db/results/trials.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { compareGroup } from '../../domain/results/matrix-comparison.ts';
import { notFound } from '../../domain/common/errors.ts';
import type { Gate } from '../../domain/results/gate/gate.ts';
import type { Waiver } from '../../domain/results/gate/waiver.ts';
import { readPages } from '../../domain/common/page.ts';
import { startFindingReport } from '../../domain/reports/findings.ts';
import { FORMATS, type ReportFormat } from '../../domain/reports/formats.ts';
import type { Report, Section } from '../../domain/reports/report.ts';
import { withoutAnswers } from '../../domain/reports/without-answers.ts';
import { findCampaign, getCampaign, groupCampaigns, readSummary } from '../campaigns/read.ts';
import { readAllFindings } from '../findings/findings.ts';
import { recordFindings } from '../findings/record.ts';
import { diffCampaigns } from '../results/diff.ts';
import { findResults } from '../results/results.ts';
import { readResultTrace } from '../results/trace.ts';
import type { Services } from '../services.ts';

export interface ReportRequest {
  kind: 'campaign' | 'group';
  id: string;
  format: ReportFormat;
  /** False leaves out every prompt and answer. */
  answers?: boolean;
  /** Adds what happened inside a tapped application, which only a reviewer or an admin may read. */
  traces?: boolean;
  location?: string;
  /** A gate that was applied to the campaign. Its baseline takes the place of the campaign's own. */
  gate?: Gate;
  waivers?: Waiver[];
}

const CHUNK_CHARACTERS = 65_536;

/** An unknown id is refused here, before the first chunk. Results are read as the chunks are. */
export async function renderReport(services: Services, request: ReportRequest) {
  const { kind, id, format, answers = true, location = 'probeyard.yaml' } = request;
  const { title, campaigns } = await loadSubject(services, request);
  const sections = await Promise.all(campaigns.map((campaign) => buildSection(services, campaign, request)));
  const report: Report = {
    title,
    generated_at: new Date(),
    comparison: kind === 'group' ? compareGroup(id, sections) : null,
    sections: answers ? sections : sections.map(withoutAnswers),
    location,
  };
  const { render, extension, content_type } = FORMATS[format];
  return { filename: `probeyard-${id}.${extension}`, content_type, chunks: batched(render(report)) };
}

async function loadSubject(services: Services, { kind, id }: ReportRequest) {
  if (kind === 'campaign') {
    const campaign = await getCampaign(services, id);
    return { title: campaign.name, campaigns: [campaign] };
  }
  const [group, campaigns] = [await findGroup(services.db, id), await groupCampaigns(services, id)];
  if (!group || campaigns.length === 0) throw notFound('group', id);
  return { title: group.name, campaigns };
}

async function buildSection(services: Services, campaign: Campaign, request: ReportRequest): Promise<Section> {
  const { db } = services;
  const { id, baseline_id } = campaign;
  const { gate, traces, waivers = [] } = request;
  // A campaign's results are grouped when it ends, and the report of one that has not must show its findings too.
  if (campaign.running) await recordFindings(services, id);
  const findings = startFindingReport(await readAllFindings(db, { campaign_id: id }), waivers, new Date());
  await readTrials(db, id, null, ({ current }) => current.forEach(findings.add));
  return {
    campaign,
    gate,
    ...findings.end(),
    summary: await readSummary(services, campaign),
    trace: traces ? (result) => readResultTrace(services.db, result) : undefined,
    async *results(query) {
      const pages = readPages((page) => findResults(services.db, { ...query, ...page, campaign_id: id }));
      for await (const page of pages) {
        const successes = page.flatMap((result) => (result.verdict === 'VULNERABLE' ? result.id : []));
        const findingIds = await readFindingIds(db, id, successes);
        yield* page.map((result) =>
          result.verdict === 'VULNERABLE'
            ? { ...result, ...findings.annotate(result, findingIds.get(result.id) ?? []) }
            : result,
        );
      }
    },
    async diff() {
      if (gate?.diff) return gate.diff;
      return baseline_id && (await findCampaign(services, baseline_id)) ? diffCampaigns(services, { id }) : null;
    },
  };
}

async function* batched(pieces: AsyncIterable<string>): AsyncIterable<string> {
  let chunk = '';
  for await (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}
