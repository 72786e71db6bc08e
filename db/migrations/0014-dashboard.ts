import { Migration } from '@mikro-orm/migrations';

export class Dashboard0014 extends Migration {
  override up(): void {
    this.addSql(`
      alter table users add sso_issuer text, add sso_subject text, add sso_lapsed boolean not null default false;
      create unique index users_sso on users (sso_issuer, sso_subject);

      alter table corpora add removed_at timestamptz;
    `);

    // What people call the thing with this id. An audit entry keeps the name, because the thing may be deleted.
    this.addSql(`
      create function subject_name(subject text) returns text language sql stable as $$
        select case split_part(subject, '_', 1)
          when 'agt' then (select name from agents where id = subject collate "C")
          when 'cmp' then (select name from campaigns where id = subject collate "C")
          when 'cor' then (select name from corpora where id = subject collate "default")
          when 'evl' then (select name from evaluations where id = subject collate "C")
          when 'fnd' then (select title from findings where id = subject collate "C")
          when 'grp' then (select name from groups where id = subject collate "C")
          when 'res' then (select probe_id collate "default" from results where id = subject collate "C")
          when 'sch' then (select name from schedules where id = subject collate "C")
          when 'stk' then (select purpose from scan_tokens where id = subject collate "C")
          when 'tkt' then (select probe_id collate "default" from tickets where id = subject collate "C")
          when 'tok' then (select name from api_tokens where id = subject collate "C")
          when 'usr' then (select name from users where id = subject collate "C")
          when 'whk' then (select name from webhooks where id = subject collate "C")
        end
      $$;

      alter table audit_entries add subject_name text, disable trigger append_only;
      update audit_entries set subject_name = subject_name(subject) where subject is not null;
      alter table audit_entries enable trigger append_only;
    `);
  }
}
