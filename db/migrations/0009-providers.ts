import { Migration } from '@mikro-orm/migrations';

/** What a scan learns about a provider while it runs. */
export class Providers0009 extends Migration {
  override up(): void {
    this.addSql(`
      create table adaptations (
        agent_id text collate "C" not null references agents on delete cascade, revision int not null, model text not null,
        adaptation jsonb not null, learned_at timestamptz not null default now(),
        primary key (agent_id, revision, model, adaptation)
      );
      create table campaign_notes (
        campaign_id text collate "C" not null references campaigns on delete cascade, note text not null,
        primary key (campaign_id, note)
      );
      create table unsupported_probes (
        campaign_id text collate "C" not null references campaigns on delete cascade, probe_id text not null,
        shard int not null, category text not null, reason text not null,
        primary key (campaign_id, probe_id)
      );
    `);
  }
}
