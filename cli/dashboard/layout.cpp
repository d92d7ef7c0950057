#include "cli/dashboard/layout.h"

namespace rollscale::cli {

Page dashboardPage(std::string_view title, const Html& content, unsigned status) {
  const Html body = html(R"(<nav><a href="./">rollscale</a><a href="policy">New policy</a></nav>)"
                         R"(<p id="offline" class="notice" role="alert" hidden></p>)"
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

Html live(const Html& content) {
  return html(R"(<div id="live">{}</div>)", content);
}

Reply withDeadline(k8s::Clock& clock, Reply reply, Duration patience, std::function<Page()> instead) {
  struct Pending {
    Reply reply;
    k8s::Handle timer;
  };
  const auto pending = std::make_shared<Pending>(Pending{.reply = std::move(reply)});
  Reply once = [pending](const Page& page) {
    const Pending answered = std::exchange(*pending, {});
    if (answered.reply) answered.reply(page);
  };
  pending->timer = clock.after(patience, [once, instead = std::move(instead)] { once(instead()); });
  return once;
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

std::string linkTo(std::string page, const k8s::Key& autoscaler) {
  return k8s::withQuery(std::move(page), {{"namespace", autoscaler.ns}, {"name", autoscaler.name}});
}

}  // namespace rollscale::cli
