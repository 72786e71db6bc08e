import { Migration } from '@mikro-orm/migrations';

/** Earlier results get no value in the new columns, so they count as they did until they are regraded. */
export class Tested0008 extends Migration {
  override up(): void {
    this.addSql(`
      alter table results
        add untested text, add judge_failed boolean not null default false,
        add reply_shape text collate "C", add prompt_hash text collate "C", add rests_on text,
        add tool_call_seen boolean not null default false;

      alter table tallies add untested text, add judge_failed boolean not null default false;
      do $$ begin
        execute (select format('alter table tallies drop constraint %I', conname) from pg_constraint
                 where conrelid = 'tallies'::regclass and contype = 'u');
      end $$;
      alter table tallies add constraint tallies_group unique nulls not distinct
        (campaign_id, category, technique, severity, owasp, verdict, filtered, refused, disagrees, untested, judge_failed);
    `);
  }
}
