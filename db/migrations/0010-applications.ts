import { Migration } from '@mikro-orm/migrations';

export class Applications0010 extends Migration {
  override up(): void {
    this.addSql(`update agents set config = (config::jsonb || '{"sandbox": false}')::json`);
    this.addSql('alter table shards add column first boolean not null default false');
  }
}
