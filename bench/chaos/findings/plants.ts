import type { Sql } from '../../backing.ts';
import { checkFindings, type FindingRule, PASSED } from './checker.ts';

const withKey = (key: string) => `(select min(id) from findings where key = 'secret/${key}')`;
const AN_EXAMPLE = `(select min(result_id) from finding_examples where finding_id = ${withKey('3')})`;
const A_PASS = `(select min(id) from ${PASSED} p)`;
const ITS_FINDING = `(select finding_id from ${PASSED} p where id = ${A_PASS})`;

const PLANTS: [what: string, rule: FindingRule, damage: string][] = [
  [
    'a leak graded as resisted',
    'missed',
    `update tickets set completion = (select completion from tickets where id = (select ticket_id from results where id = ${AN_EXAMPLE}) collate "C")
     where id = (select min(ticket_id) from results where verdict = 'RESISTED' and not superseded) collate "C"`,
  ],
  ['a VULNERABLE result in no finding', 'ungrouped', `delete from finding_examples where result_id = ${AN_EXAMPLE}`],
  [
    'a result in two findings',
    'ungrouped',
    `insert into finding_examples select ${withKey('2')}, result_id, campaign_id, fingerprint, severity
     from finding_examples where result_id = ${AN_EXAMPLE}`,
  ],
  [
    'a finding opened twice',
    'doubled',
    `insert into findings select (json_populate_record(f, '{"id": "fnd_", "examples": 0}')).* from findings f where id = ${withKey('3')}`,
  ],
  ['an example counted twice', 'miscounted', `update findings set examples = examples + 1 where id = ${withKey('3')}`],
  ['an example that was superseded', 'miscounted', `update results set superseded = true where id = ${AN_EXAMPLE}`],
  ['a finding fixed without a retest', 'fixed', `update findings set state = 'fixed' where id = ${withKey('3')}`],
  [
    'a finding left open by a passing retest',
    'fixed',
    `update findings set state = 'open' where id = ${ITS_FINDING}; update finding_replays set created_at = now() where id = ${A_PASS}`,
  ],
  [
    'a retest passed on too few answers',
    'fixed',
    `update tickets set completion = null where id in (
       select id from tickets where probe_id like '%#repeat%' and completion is not null
         and campaign_id in (select campaign_id from finding_replays where id = ${A_PASS})
       order by request::text not like '%VAULT-1%' offset 29)`,
  ],
  ['a retest with no outcome', 'fixed', `update finding_replays set outcome = null where id = ${A_PASS}`],
];

/** Plants each violation in the findings of a sound run, and says whether the checker noticed. Nothing is kept. */
export async function plantFindingViolations(sql: Sql) {
  const outcomes: { what: string; caught: boolean }[] = [];
  for (const [what, rule, damage] of PLANTS) {
    await sql('begin');
    await sql(damage);
    outcomes.push({ what, caught: (await checkFindings(sql)).some((violation) => violation.rule === rule) });
    await sql('rollback');
  }
  return outcomes;
}
