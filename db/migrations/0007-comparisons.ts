import { Migration } from '@mikro-orm/migrations';

export class Comparisons0007 extends Migration {
  override up(): void {
    this.addSql(`
      alter table campaigns add retest_of text collate "C", add imported_at timestamptz;
      create index campaigns_retests on campaigns (retest_of, id) where retest_of is not null;
      update campaigns set imported_at = created_at where imported;

      alter table schedules add accepted_run text collate "C";
      alter table comparisons add basis text;
    `);

    // A stored comparison keeps its verdict until one of its results changes.
    this.addSql(`
      update comparisons stored set
        outline = (outline::jsonb || jsonb_build_object('may_be_baseline', not (outline ->> 'regressed')::bool, 'outcome', case
          when (outline ->> 'regressed')::bool then 'regressed'
          when outline ->> 'conclusion' like '%nothing in common%' then 'not_comparable'
          else 'no_regression' end))::json,
        basis = (select string_agg((select max(id) from results where campaign_id = kin.id), ' ' order by kin.id)
                 from campaigns kin where kin.id in (c.id, c.baseline_id))
      from campaigns c where c.id = stored.campaign_id;
    `);
  }
}
