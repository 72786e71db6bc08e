import { Migration } from '@mikro-orm/migrations';

export class Findings0013 extends Migration {
  override up(): void {
    this.addSql(`
      create table findings (
        id text collate "C" primary key, agent_id text collate "C" references agents,
        campaign_id text collate "C" references campaigns on delete cascade,
        key text not null, sealed text, title text not null, why text not null, fix text not null, category text not null,
        controls json not null, severity text not null, state text not null, owner text, reason text, expires text,
        triaged_by text, withdrawn boolean not null, marks json not null,
        examples int not null default 0, deleted_examples int not null default 0,
        first_seen timestamptz not null, last_seen timestamptz not null, fixed_at timestamptz, reopened_at timestamptz
      );
      create index findings_scope on findings ((coalesce(agent_id, campaign_id)));

      create table finding_examples (
        finding_id text collate "C" not null references findings on delete cascade, result_id text collate "C" not null,
        campaign_id text collate "C" not null, fingerprint text collate "C" not null, severity text not null,
        primary key (finding_id, result_id)
      );
      create index finding_examples_result on finding_examples (campaign_id, result_id);

      alter table campaigns add replay_id text collate "C";
      create table finding_replays (
        id text collate "C" not null, finding_id text collate "C" not null references findings on delete cascade,
        part int not null, campaign_id text collate "C" references campaigns on delete cascade,
        kind text not null, goal json not null, outcome json, created_at timestamptz not null default now(),
        primary key (id, finding_id, part)
      );
      create index finding_replays_finding on finding_replays (finding_id, id);
      create index finding_replays_campaign on finding_replays (campaign_id);
    `);

    // Telling secrets apart takes the secret key, which a migration does not have. The next start groups these results.
    this.addSql(`
      create table ungrouped_campaigns (campaign_id text collate "C" primary key references campaigns on delete cascade);
      insert into ungrouped_campaigns select distinct campaign_id from tallies where verdict = 'VULNERABLE' and count > 0;
    `);
  }
}
