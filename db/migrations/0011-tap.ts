import { Migration } from '@mikro-orm/migrations';

/** The tap: an application's model calls become child tickets of the probe that caused them. */
export class Tap0011 extends Migration {
  override up(): void {
    this.addSql(`
      alter table agents add tap_key_hash text unique;

      alter table tickets add parent_id text collate "C", add tap json;
      create index tickets_parent on tickets (parent_id) where parent_id is not null;

      create table tap_conversations (
        token text collate "C" primary key, agent_id text collate "C" not null,
        campaign_id text collate "C" not null references campaigns on delete cascade, shard int not null,
        epoch int not null, ticket_id text collate "C" not null, probe_id text, open boolean not null,
        alone boolean not null, orders json not null, threads text[] not null default '{}',
        user_texts jsonb not null default '{}', interruption text, doubts text[] not null default '{}',
        opened_at timestamptz not null default now(), unconfirmed boolean not null default false
      );
      create index tap_conversations_unconfirmed on tap_conversations (token) where unconfirmed;
      create index tap_conversations_open on tap_conversations (agent_id) where open;
      create index tap_conversations_campaign on tap_conversations (campaign_id);
      create index tap_conversations_threads on tap_conversations using gin (threads) with (fastupdate = off);

      create table tap_learning (
        campaign_id text collate "C" primary key references campaigns on delete cascade, method text not null,
        learned json not null
      );

      alter table results add planted text, add task_worked boolean not null default false;
      alter table tallies add planted text, add task_worked boolean not null default false,
        drop constraint tallies_group,
        add constraint tallies_group unique nulls not distinct (
          campaign_id, category, technique, severity, owasp, verdict, filtered, refused, disagrees, untested, judge_failed,
          planted, task_worked
        );
    `);
  }
}
