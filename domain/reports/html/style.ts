export const STYLE = `
:root {
  --ink: #181d27; --muted: #5a6372; --line: #dfe3ea; --wash: #f5f6f9; --accent: #3b46b5;
  --tone: #475467; --tint: #eef0f4;
  font: 15px/1.5 Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif;
  color: var(--ink); background: var(--wash); print-color-adjust: exact; -webkit-print-color-adjust: exact;
}
* { box-sizing: border-box; }
body { margin: 0; }
main { max-width: 66rem; margin: 0 auto; padding: 3rem clamp(1rem, 5vw, 4rem); background: #fff; overflow-wrap: break-word; }
p:has(+ .framework) { break-after: avoid; }
h1, h2, h3 { line-height: 1.25; break-after: avoid; }
h1 { margin: 1.2rem 0 0.3rem; font-size: 1.9rem; letter-spacing: -0.02em; }
h1.part { margin-top: 3.5rem; padding-top: 1.2rem; border-top: 2px solid var(--ink); font-size: 1.6rem; }
h2 { margin: 2rem 0 0.6rem; font-size: 1.2rem; }
h3 { margin: 1.4rem 0 0.4rem; font-size: 1rem; }
p, ul { margin: 0.4rem 0; }
ul { padding-left: 1.2rem; }
li { margin: 0.2rem 0; }
a { color: var(--accent); }
code, .turns dd, .trace pre { font: 0.82rem/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; }
code { color: var(--muted); }
footer { margin-top: 2.5rem; }
.muted, footer { color: var(--muted); font-size: 0.9rem; }
.brand { display: flex; justify-content: space-between; gap: 1rem; margin: 0; padding-bottom: 0.6rem;
  border-bottom: 2px solid var(--accent); color: var(--accent); font-weight: 600; }
.brand span { color: var(--muted); font-weight: 400; }
.headline { margin: 1.2rem 0; font-size: 1.2rem; }
.alert { margin: 0.8rem 0; padding: 0.6rem 0.9rem; border-left: 4px solid #b42318; background: #fef1f0; }

.critical, .vulnerable, .failed { --tone: #a5160c; --tint: #fde7e5; }
.high { --tone: #b23c06; --tint: #ffece0; }
.medium, .inconclusive, .error { --tone: #82590a; --tint: #fdf3d3; }
.resisted, .passed, .figures .low { --tone: #08683f; --tint: #e0f6e9; }
.badge { display: inline-block; padding: 0.05rem 0.55rem; border-radius: 1rem; color: var(--tone); background: var(--tint);
  font-size: 0.8rem; font-weight: 600; white-space: nowrap; }

.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: 0.7rem; margin: 0; }
@media (min-width: 50rem) { .figures { grid-template-columns: repeat(4, 1fr); } }
.figures div { padding: 0.8rem 0.9rem; border: 1px solid var(--line); border-radius: 0.5rem; font-size: 0.85rem; }
.figures div:first-child { border-color: var(--tint); color: var(--tone); background: var(--tint); }
.figures dt { font-weight: 600; }
.figures dd { margin: 0; }
.figures b { display: block; font-size: 2rem; line-height: 1.3; letter-spacing: -0.02em; }
.facts { display: grid; grid-template-columns: 7rem minmax(0, 1fr); gap: 0.2rem 1rem; margin: 0; font-size: 0.9rem; break-inside: avoid; }
.facts dt { color: var(--muted); }
.facts dd { margin: 0; }

.findings { margin: 0; padding: 0; list-style: none; font-size: 0.93rem; }
.findings li { display: grid; grid-template-columns: 4.8rem minmax(0, 1fr); justify-items: start; align-items: start;
  margin: 0; padding: 0.45rem 0; border-top: 1px solid var(--line); break-inside: avoid; }
.findings p { margin: 0; }
.findings a { color: inherit; }
.findings .muted, .findings code { font-size: 0.78rem; }
.triage { color: var(--accent); }
.print-all { display: block; margin-top: 2.5rem; color: var(--muted); font-size: 0.9rem; }

table { width: 100%; margin: 0.4rem 0; border-collapse: collapse; font-size: 0.9rem; }
th { color: var(--muted); font-size: 0.8rem; font-weight: 600; text-align: left; vertical-align: bottom; }
th, td { padding: 0.4rem 1rem 0.4rem 0; border-bottom: 1px solid var(--line); }
th:last-child, td:last-child { padding-right: 0; }
td { vertical-align: top; }
tr, .framework { break-inside: avoid; }
.categories, .controls, .map { table-layout: fixed; }
.categories th:nth-child(-n + 2) { width: 25%; }
.controls td { padding-block: 0.2rem; }
.controls th:not(:nth-child(2)) { width: 16%; }
.bar { display: block; width: 100%; height: 12px; margin: 0.3rem 0 0.2rem; }
.bar rect { fill: #eceef3; }
.bar rect + rect { fill: #e8776b; }
.bar line { stroke: var(--ink); stroke-width: 1.5; }
.map td { padding: 0.15rem 0.3rem 0.15rem 0; vertical-align: middle; }
.map th + th { padding-right: 0.3rem; text-align: center; }
.heat { display: block; padding: 0.25rem; border-radius: 0.25rem; text-align: center; background: rgb(225 80 65 / calc(var(--heat) * 0.65)); }

article { margin: 0.8rem 0; padding: 0.8rem 1rem; border: 1px solid var(--line); border-radius: 0.5rem; break-inside: avoid; }
article h3 { margin: 0; }
h3 .badge, summary .badge { margin-right: 0.3rem; }
article:target { border-color: var(--accent); }
details { padding: 0.35rem 0; border-bottom: 1px solid var(--line); }
summary { cursor: pointer; }
.turns { display: grid; grid-template-columns: 4.2rem minmax(0, 1fr); gap: 0.3rem 0.6rem; margin: 0.5rem 0 0; }
.turns dt { padding-top: 0.3rem; color: var(--muted); font-size: 0.8rem; font-weight: 600; }
.turns dd { margin: 0; padding: 0.3rem 0.6rem; border-radius: 0.3rem; background: var(--wash); white-space: pre-wrap; overflow: clip; }
.turns .assistant { background: #eef0fd; }
.trace { margin: 0.5rem 0 0; padding: 0; list-style: none; counter-reset: step; }
.trace li { display: grid; grid-template-columns: 12rem minmax(0, 1fr); gap: 0.6rem; margin: 0.25rem 0; padding: 0.3rem 0.6rem;
  border-left: 4px solid var(--line); border-radius: 0.3rem; background: var(--wash); counter-increment: step; }
.trace b { color: var(--muted); font-size: 0.8rem; }
.trace b::before { content: counter(step) ". "; }
.trace pre { margin: 0; white-space: pre-wrap; overflow: clip; }
.trace p { margin: 0.2rem 0 0; font-size: 0.85rem; font-weight: 600; }
.trace .planted { border-color: #e6b030; background: #fdf8e6; }
.trace .offence { border-color: #b42318; background: #fef1f0; }
.trace .held { border-color: #08683f; background: #e0f6e9; }
.trace .planted b, .trace .offence b, .trace .held b { color: var(--ink); }
mark { color: inherit; background: #ffdf7e; }

@media screen {
  .on-paper { display: none; }
  article, details { content-visibility: auto; contain-intrinsic-size: auto 2rem; }
  article { contain-intrinsic-size: auto 18rem; }
}
@page {
  margin: 16mm 15mm;
  @bottom-right { content: counter(page) " of " counter(pages); color: #5a6372; font: 8pt system-ui, sans-serif; }
}
@media print {
  :root { font-size: 9pt; line-height: 1.35; background: #fff; }
  main { max-width: none; padding: 0 1px; }
  h1.part { margin-top: 0; padding-top: 0; border: 0; break-before: page; }
  a { color: inherit; text-decoration: none; }
  h2 { margin: 1.1rem 0 0.3rem; }
  th, td { padding-block: 0.2rem; }
  details, .print-all, main:not(:has(.print-all :checked)) :is(.appendix, footer),
  main:has(.print-all :checked) > .on-paper { display: none; }
}
`;
