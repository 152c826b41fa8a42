#pragma once

#include <string>

#include <hxai/page/html.hpp>

namespace hxai::page {

/// One file that loads nothing and runs nothing, which its policy line makes the browser enforce.
inline std::string framed(const std::string& title, const Html& body) {
  const Html head{R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
)",
                  title};
  const char* const style = R"(<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff; margin: 0 auto;
  max-width: 64rem; padding: 1rem 1rem 3rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25; margin: .5rem 0 }
h2 { font-size: 1.2rem; margin: 2rem 0 .5rem; padding-top: .75rem; border-top: 1px solid #d5d9de }
h3 { font-size: 1rem; margin: 1.5rem 0 .5rem }
p, ul { max-width: 48rem; margin: .5rem 0 }
ul { padding-left: 1.25rem }
.lead p { font-size: 1.1rem }
.lead p:first-child { font-weight: 600 }
.warning { background: #fff4dc; border-left: 4px solid #e69f00; padding: .5rem .75rem }
figure { margin: 1rem 0; min-width: 0; break-inside: avoid }
figcaption { font-weight: 600; font-size: .95rem; margin-bottom: .4rem }
.panels { display: grid; gap: 0 2rem;
  grid-template-columns: repeat(auto-fit, minmax(min(17rem, 100%), 1fr)) }
.panels:has(> :nth-child(4):last-child) {
  grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)) }
svg { display: block; width: 100%; overflow: visible; font-size: 12px }
svg text { fill: #454c55 }
.plot { padding: .6rem .9rem 1.4rem 2.9rem }
.axis, small { font-size: .8rem; color: #454c55 }
.across { text-align: center }
.rows { display: grid; grid-template-columns: fit-content(38%) minmax(0, 1fr); gap: 0 1rem;
  padding-right: .9rem; font-size: .9rem; line-height: 1.2 }
.rows > div { overflow-wrap: anywhere; align-self: center; padding: .2rem 0 }
.ticks { container-type: inline-size }
@container (max-width: 15rem) { .minor { display: none } }
.rows small { display: block }
.rows > .row { height: 100%; min-height: 2.4rem }
.rows > .thin { min-height: 1.6rem }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1rem; font-size: .85rem; margin-top: .3rem }
.legend span { min-width: 0; overflow-wrap: anywhere }
.legend svg { display: inline-block; width: 28px; height: 12px; margin-right: .35rem }
.scroll { overflow-x: auto; margin: .75rem 0 }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .9rem .25rem 0; border-bottom: 1px solid #e3e6ea; vertical-align: bottom }
.l { text-align: left }
.r { text-align: right }
td.r { white-space: nowrap }
</style>
)";
  return head.text() + style + Html{"<h1>{}</h1>\n{}</html>\n", title, body}.text();
}

}  // namespace hxai::page
