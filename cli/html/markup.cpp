#include "cli/html/markup.h"

namespace rollscale::cli {
namespace {

constexpr std::string_view kStyle = R"(
:root{color-scheme:light dark;--ink:#1c2330;--soft:#5a6577;--paper:#fff;--card:#f5f7fa;--line:#d9dee6;--link:#1a5fd0;--bad:#b3261e;--good:#1e7a45}
@media(prefers-color-scheme:dark){:root{--ink:#e6eaf0;--soft:#9aa5b5;--paper:#14181f;--card:#1d232d;--line:#333c4a;--link:#7fb0ff;--bad:#ff8a80;--good:#6fd39a}}
*{box-sizing:border-box}
body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1240px;margin:0 auto;padding:16px 20px 48px;overflow-wrap:anywhere}
h1{font-size:1.5rem;margin:.6em 0 .3em}h2{font-size:1.15rem;margin:1.3em 0 .4em}
a{color:var(--link)}:focus-visible{outline:2px solid var(--link);outline-offset:2px}
.soft{color:var(--soft)}.bad{color:var(--bad)}.good{color:var(--good)}
.columns{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,460px),1fr));gap:0 32px}.columns>*{min-width:0}
.scroll{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;overflow-wrap:normal}
th,td{text-align:left;vertical-align:top;padding:5px 14px 5px 0;border-bottom:1px solid var(--line)}
th{font-size:.82rem;color:var(--soft);font-weight:600}td:not(:last-child){white-space:nowrap}td:last-child:nth-child(n+3){min-width:9em}
pre{background:var(--card);padding:12px;border-radius:6px;white-space:pre-wrap;font-size:.84rem}pre span{display:block;padding-left:1ch;text-indent:-1ch}
figure{margin:12px 0}figcaption{font-weight:600}svg{width:100%;display:block}svg text{fill:var(--soft);font-size:11px}
.grid{stroke:var(--line)}.mark{stroke:var(--soft);stroke-dasharray:2 3}.band{fill:var(--good);opacity:.14}
.key{font-weight:400;font-size:.82rem;color:var(--soft);margin-left:12px;display:inline-block}.key svg{display:inline;width:10px;height:10px;margin-right:4px}
.notice{background:var(--card);border-left:4px solid var(--bad);padding:10px 14px}
nav,.row{display:flex;flex-wrap:wrap;gap:8px 16px;align-items:end}nav{align-items:center}nav a:first-child{font-weight:700;text-decoration:none;margin-right:auto}
fieldset{border:1px solid var(--line);border-radius:6px;margin:12px 0;min-width:0}legend{font-weight:600}
label{display:inline-flex;flex-direction:column;font-size:.85rem;color:var(--soft);max-width:100%}
input,select,button{font:inherit;font-size:15px;padding:5px 9px;height:36px;max-width:100%}input[type=number]{width:7em}button{cursor:pointer}form{margin-bottom:12px}
@media(max-width:700px){
table,thead,tbody{display:block;font-size:.85rem;overflow-wrap:anywhere}tr{display:flex;flex-wrap:wrap;padding:4px 0;border-bottom:1px solid var(--line)}
tr>*{flex:1;border:0;padding:1px 4px 1px 0}td:not(:last-child){white-space:normal}th{font-size:.72rem;white-space:nowrap}tr>:first-child{flex:1.6}tr>:last-child:nth-child(n+3){flex:100%}
svg{overflow:visible}svg text{font-size:17px}}
)";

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

Html rowsOf(std::span<const std::vector<std::string>> rows) {
  Html markup;
  for (const std::vector<std::string>& row : rows) {
    Html cells;
    for (const std::string& cell : row) cells += html("<td>{}</td>", cell);
    markup += html("<tr>{}</tr>", cells);
  }
  return markup;
}

Html table(const std::vector<std::string_view>& headings, const Html& rows) {
  Html head;
  for (const std::string_view heading : headings) head += html(R"(<th scope="col">{}</th>)", heading);
  return html(R"(<div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)", head,
              rows);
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
