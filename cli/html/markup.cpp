#include "cli/html/markup.h"

#include <algorithm>

namespace rollscale::cli {
namespace {

constexpr std::string_view kStyle = R"(
:root{color-scheme:light dark;--ink:#1c2330;--soft:#5a6577;--paper:#fff;--card:#f5f7fa;--line:#d9dee6;--link:#1a5fd0;--bad:#b3261e;--good:#1e7a45}
@media(prefers-color-scheme:dark){:root{--ink:#e6eaf0;--soft:#9aa5b5;--paper:#14181f;--card:#1d232d;--line:#333c4a;--link:#7fb0ff;--bad:#ff8a80;--good:#6fd39a}}
*{box-sizing:border-box}[hidden]{display:none!important}
body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1240px;margin:0 auto;padding:16px 20px 48px;overflow-wrap:anywhere}
h1{font-size:1.5rem;margin:.6em 0 .3em}h2{font-size:1.15rem;margin:1.3em 0 .4em}summary{cursor:pointer;margin:6px 0}
a{color:var(--link)}a[aria-current]{color:inherit;font-weight:600;text-decoration:none}:focus-visible{outline:2px solid var(--link);outline-offset:2px}
.soft{color:var(--soft)}.bad{color:var(--bad)}.good{color:var(--good)}.lead{font-size:1.05rem}
.columns{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,460px),1fr));gap:0 32px}.columns>*{min-width:0}
table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
th,td{text-align:left;vertical-align:top;padding:5px 14px 5px 0;border-bottom:1px solid var(--line)}
th{font-size:.82rem;color:var(--soft);font-weight:600;overflow-wrap:normal}td:not(:last-child)>span{display:block;width:max-content;max-width:17em}
pre{background:var(--card);padding:12px;border-radius:6px;white-space:pre-wrap;font-size:.84rem}pre span{display:block;padding-left:1ch;text-indent:-1ch}
figure{margin:12px 0;display:flex;flex-direction:column;justify-content:space-between}#preview{outline:0}figcaption b{margin-right:12px}
.key{font-size:.82rem;color:var(--soft);margin-right:12px;display:inline-block}.key svg{width:20px;height:10px;margin-right:4px}
.plot{position:relative;height:150px;margin:32px 24px 26px 48px;font-size:11px;color:var(--soft)}
.plot svg{position:absolute;width:100%;height:100%;overflow:visible;color:var(--ink)}.plot path{vector-effect:non-scaling-stroke}
.plot span{position:absolute;white-space:nowrap;line-height:13px}.y{right:100%;padding-right:6px;translate:0 -50%}.x{top:100%;padding-top:5px;translate:-50%}
.line{fill:none;stroke-width:1.8}.dots{stroke-width:6;stroke-linecap:round}.large .dots{stroke-width:12}.grid{stroke:var(--line)}.mark{stroke:var(--soft);stroke-dasharray:2 3;opacity:.6}
.band{fill:var(--good);opacity:.16}.over{fill:var(--bad);stroke:var(--bad);opacity:.2}
.notice{background:var(--card);border-left:4px solid var(--bad);padding:10px 14px}
nav,.row{display:flex;flex-wrap:wrap;gap:8px 16px;align-items:center}fieldset .row{align-items:start}nav a:first-child{font-weight:700;text-decoration:none;margin-right:auto}
fieldset{border:1px solid var(--line);border-radius:6px;margin:12px 0;min-width:0}legend{font-weight:600}
label{display:inline-flex;flex-direction:column;font-size:.85rem;color:var(--soft);max-width:100%}form.row{align-items:end}
.field{width:11.8em;max-width:100%}.field.wide{width:38em}.field label{display:flex}.field small{display:block}[aria-invalid]{border:2px solid var(--bad)}
textarea{font:inherit;font-size:15px;padding:5px 9px}input,select,button{font:inherit;font-size:15px;padding:5px 9px;height:36px;max-width:100%}button{cursor:pointer}form{margin-bottom:12px}
@media(max-width:900px){
table,tbody{display:block;font-size:.9rem}thead{display:none}tr{display:flex;flex-wrap:wrap;gap:0 14px;padding:6px 0;border-bottom:1px solid var(--line)}
td{border:0;padding:0}td:empty{display:none}td:first-child{font-weight:600}td:last-child:not([data-label]){flex:100%}td:not(:last-child)>span{display:inline}
td[data-label]::before{content:attr(data-label) " ";color:var(--soft)}}
@media(max-width:600px){.x.odd{display:none}.field{width:calc(50% - 8px)}}
)";

// A last column is left without its heading if it holds sentences.
constexpr std::size_t kLongestFigure = 16;

}  // namespace

std::string escapeHtml(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (const char each : text) {
    if (std::string_view("&<>\"'").find(each) == std::string_view::npos) {
      escaped += each;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(each));
    }
  }
  return escaped;
}

Row cellsOf(const std::vector<std::string>& texts) {
  Row cells;
  for (const std::string& text : texts) cells.push_back(html("{}", text));
  return cells;
}

Html table(const std::vector<std::string>& headings, std::span<const Row> rows) {
  Html head;
  for (const std::string& heading : headings) head += html(R"(<th scope="col">{}</th>)", heading);
  const bool endsInProse =
      std::ranges::any_of(rows, [](const Row& row) { return row.back().text.size() > kLongestFigure; });
  Html body;
  for (const Row& row : rows) {
    Html cells;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool labelled = column > 0 && (!endsInProse || column + 1 < row.size());
      cells += row[column].text.empty()
                   ? html("<td></td>")
                   : html("<td{}><span>{}</span></td>",
                          labelled ? html(R"( data-label="{}")", headings.at(column)) : Html(), row[column]);
    }
    body += html("<tr>{}</tr>", cells);
  }
  return html("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>", head, body);
}

std::string page(std::string_view title, const Html& body) {
  return html(
             R"(<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">)"
             R"(<link rel="icon" href="data:,"><title>{}</title><style>{}</style></head><body>{}</body></html>)"
             "\n",
             title, Html{std::string(kStyle)}, body)
      .text;
}

}  // namespace rollscale::cli
