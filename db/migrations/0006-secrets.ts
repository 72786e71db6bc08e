import { Migration } from '@mikro-orm/migrations';

export class Secrets0006 extends Migration {
  override up(): void {
    // Nothing says which token an existing session came from, so its user signs in again.
    this.addSql(`
      delete from api_tokens where kind = 'session';
      alter table api_tokens add column parent_id text collate "C" references api_tokens on delete cascade;
      create table revoked_tokens (hash text primary key);

      create table idempotency_keys (
        user_id text collate "C" not null, key text not null, request_hash text not null, reply json not null,
        created_at timestamptz not null default now(), primary key (user_id, key)
      );
    `);

    // A migration has no secret key, so it only lists the campaigns. Each process cleans them when it starts.
    this.addSql(`
      create table clear_canaries (campaign_id text collate "C" primary key references campaigns on delete cascade);
      insert into clear_canaries select id from campaigns where sealed is not null;
    `);

    // Tidies the spaces in users' names. A name that would then be someone else's gets the end of its user's id.
    this.addSql(`
      with tidied as (
        select id, name, btrim(regexp_replace(
          name, '[ \\u00a0\\u00ad\\u1680\\u2000-\\u200f\\u2028-\\u202f\\u205f-\\u206f\\u3000\\ufeff]+', ' ', 'g'
        )) as tidy from users
      ), ranked as (
        select *, row_number() over (partition by lower(tidy) order by name <> tidy, id) as rank from tidied
      )
      update users u set name = case when rank = 1 and tidy <> '' then tidy else btrim(tidy || ' ' || right(u.id, 6)) end
      from ranked where ranked.id = u.id and ranked.name <> tidy;
    `);
  }
}
