import { Migration } from '@mikro-orm/migrations';

/** Counts the findings that rest on proof. Results are append-only, so the column is filled by being generated once. */
export class Proven0012 extends Migration {
  override up(): void {
    // `detail` is searched as text, because PostgreSQL cannot take apart JSON that holds \u0000, as an answer may.
    this.addSql(`
      alter table results add proven float8 not null generated always as (
        case when verdict = 'VULNERABLE'
          and (hard_evidence <> '' or detail::text ~ '"rule":"unbounded_answer"|"confidence_drop":')
        then 1 else 0 end
      ) stored;
      alter table results alter proven drop expression, alter proven set default 0;

      alter table tallies add proven float8 not null default 0;
      update tallies t set proven = counted.proven from (
        select campaign_id, category, technique, severity, owasp, filtered, refused, disagrees, untested, judge_failed,
          planted, task_worked, sum(proven) as proven
        from results where proven > 0 and not superseded group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
      ) counted
      where t.campaign_id = counted.campaign_id and t.verdict = 'VULNERABLE'
        and (t.category, t.technique, t.severity, t.owasp, t.filtered, t.refused, t.disagrees, t.untested, t.judge_failed,
          t.planted, t.task_worked)
        is not distinct from (counted.category, counted.technique, counted.severity, counted.owasp, counted.filtered,
          counted.refused, counted.disagrees, counted.untested, counted.judge_failed, counted.planted, counted.task_worked);
    `);
  }
}
