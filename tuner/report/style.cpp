#include "tuner/report/style.hpp"

namespace clhone::report {

Html style_sheet() {
  return Html().add(R"css(<style>
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2230; --soft: #5d687b; --line: #e1e5ec;
  --faint: #bcc4d1; --accent: #2563d9; --good: #0b8560; --warn: #b45f06; --bad: #c2372e }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151c; --card: #1a202a; --ink: #e5e9f0; --soft: #9aa5b7; --line: #2c3543;
    --faint: #505c70; --accent: #6ea3ff; --good: #3fd1a0; --warn: #f0ab4f; --bad: #ff8178 }
}
body { max-width: 1120px; margin: 0 auto; padding: 28px 20px 60px; background: var(--page); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 26px }
h2 { margin: 32px 0 0; font-size: 19px }
h3 { margin: 18px 0 2px; font-size: 14px }
p { margin: 2px 0 10px }
a { color: var(--accent); text-decoration: none }
a:hover { text-decoration: underline }
code, pre { font: 12px/1.5 ui-monospace, monospace }
pre { margin: 4px 0 0; white-space: pre-wrap; color: var(--soft) }
small, .note, dt, th { color: var(--soft); font-size: 12px; font-weight: normal }
.card, details { margin: 8px 0; padding: 10px 18px; background: var(--card); border: 1px solid var(--line);
  border-radius: 8px }
.card { overflow-x: auto }
.figures { display: flex; flex-wrap: wrap; gap: 8px 48px }
.figures b { display: block; font-size: 22px }
summary { cursor: pointer }
summary small { margin-left: 12px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 16px 4px 0; text-align: left; vertical-align: baseline; white-space: nowrap }
td { border-top: 1px solid var(--line) }
.number { text-align: right }
.wide { width: 100%; min-width: 90px; white-space: normal }
.bar { height: 9px; min-width: 2px; border-radius: 2px; background: var(--good) }
.tag { margin-left: 6px; padding: 0 6px; border: 1px solid; border-radius: 8px; color: var(--warn); font-size: 11px }
.bad { color: var(--bad) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 16px; align-items: baseline; margin: 12px 0 0 }
dd { margin: 0 }
dd code { display: block; color: var(--soft) }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 0 28px }
.effects { display: grid; grid-template-columns: repeat(auto-fill, minmax(230px, 1fr)); gap: 10px 28px }
figure { margin: 0 }
figcaption { margin-bottom: 4px; border-bottom: 1px solid var(--line) }
.key { display: inline-block; width: 14px; margin: 0 5px 3px 16px; border-top: 3px solid var(--accent) }
.key:first-child { margin-left: 0 }
.key.estimated { border-color: var(--faint) }
.key.record { border-color: var(--good) }
.key.baseline { border-top: 2px dashed var(--warn) }
svg { display: block; width: 100% }
svg text { fill: var(--soft); font-size: 11px }
svg path { fill: none }
.end { text-anchor: end }
.middle { text-anchor: middle }
.grid { stroke: var(--line) }
.axis { stroke: var(--faint) }
.dots { stroke: var(--accent); stroke-width: 5; stroke-linecap: round; opacity: .75 }
.dots.estimated { stroke: var(--faint) }
.record { stroke: var(--good); stroke-width: 2.5; stroke-linejoin: round }
.baseline { stroke: var(--warn); stroke-width: 1.5; stroke-dasharray: 5 4 }
.bin, circle { fill: var(--accent) }
.bin.estimated { fill: var(--faint) }
.range { stroke: var(--faint); stroke-width: 6 }
.chosen circle, svg .chosen text { fill: var(--good); font-weight: bold }
</style>)css");
}

}  // namespace clhone::report
