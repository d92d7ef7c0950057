#include "cli/dashboard/layout.h"

namespace rollscale::cli {

const std::string_view kDashboardScript = R"(
const offline = document.getElementById("offline");
async function refresh() {
  const live = document.getElementById("live");
  try {
    const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const links = [...live.querySelectorAll("a")];
    const focused = links.includes(document.activeElement) && document.activeElement.href;
    if (!getSelection().toString()) live.replaceWith(fresh.getElementById("live"));
    if (focused) [...document.querySelectorAll("#live a")].find((link) => link.href === focused)?.focus({preventScroll: true});
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
  setTimeout(refresh, document.querySelector("[aria-busy]") ? 500 : 5000);
}
if (document.getElementById("live")) setTimeout(refresh, document.querySelector("[aria-busy]") ? 500 : 5000);

const behavior = document.querySelector("select[name=behavior]");
if (behavior) (behavior.onchange = () => (document.getElementById("custom").hidden = behavior.value !== "custom"))();

document.querySelector("form[method=post]")?.addEventListener("submit", (event) => {
  if (event.target.ariaBusy) return event.preventDefault();
  if (event.submitter.value === "delete" && !confirm("Delete this Autoscaler? Its workload keeps its present size.")) {
    return event.preventDefault();
  }
  event.target.ariaBusy = "true";
  event.submitter.textContent = "Working…";
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
)";

Page dashboardPage(std::string_view title, const Html& content, unsigned status) {
  const Html body = html(
      R"(<nav><a href="./">rollscale</a><a href="policy">New policy</a></nav>)"
      R"(<p id="offline" class="notice" role="alert" hidden>The dashboard is not answering, so this page is out of date.</p>)"
      R"(<main><h1>{}</h1>{}</main><script src="dashboard.js"></script>)",
      title, content);
  return {.status = status,
          .body = page(std::string(title) + " - rollscale", body),
          .contentType = "text/html; charset=utf-8",
          .headers = {"Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'; script-src "
                      "'self'; connect-src 'self'; "
                      "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
                      "Referrer-Policy: no-referrer", "Cache-Control: no-store"}};
}

Page redirectTo(const std::string& link) {
  return {.status = 303, .headers = {"Location: " + link}};
}

Html notice(std::string_view text) {
  return html(R"(<p class="notice" role="alert">{}</p>)", text);
}

Html preformatted(const Lines& lines) {
  Html text;
  // A margin, unlike spaces, still indents a line that wraps.
  for (const std::string& line : lines) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    text += html(R"(<span style="margin-left:{}ch">{}</span>)", indent, line.substr(indent));
  }
  return html("<pre>{}</pre>", text);
}

std::string workloadLink(const WorkloadName& workload) {
  return k8s::withQuery("workload", {{"namespace", workload.ns},
                                     {"group", workload.group},
                                     {"kind", workload.kind},
                                     {"name", workload.name},
                                     {"cluster", workload.cluster}});
}

std::string policyLink(const k8s::Key& autoscaler) {
  return k8s::withQuery("policy", {{"namespace", autoscaler.ns}, {"name", autoscaler.name}});
}

}  // namespace rollscale::cli
