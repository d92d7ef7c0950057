#include "reconciler/metrics/prometheus_metrics.h"

#include <boost/algorithm/string/replace.hpp>

#include "reconciler/metrics/prometheus_answer.h"
#include "reconciler/records/api_enums.h"

namespace rollscale {
namespace {

constexpr std::size_t kLargestAnswer = std::size_t{4} << 20U;
// How long an Autoscaler's other metrics wait for a query, and how long its answer may serve the next pass
// instead.
constexpr Duration kPatienceOfOthers = std::chrono::seconds(2);
constexpr Duration kLifeOfLateAnswer = std::chrono::seconds(20);

AnswerPointer failed(std::string cause) {
  return std::make_shared<const MetricAnswer>(MetricAnswer{.failure = std::move(cause)});
}

}  // namespace

k8s::Request PrometheusServer::request(const std::string& call, const std::string& query,
                                       const std::string& ns) const {
  const auto filledIn = [&](const std::string& value) {
    return boost::replace_all_copy(value, "${namespace}", ns);
  };
  // The last two make Thanos and VictoriaMetrics fail where they would answer from a part of their data.
  k8s::Request request{.method = k8s::Method::Post,
                       .path = "/api/v1/" + call + "&partial_response=false&deny_partial_response=1",
                       .body = "query=" + k8s::escape(query),
                       .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                       .largestReply = kLargestAnswer,
                       .lane = "queries",
                       .tenant = ns};
  for (const auto& [name, value] : parameters)
    request.path += "&" + k8s::escape(name) + "=" + k8s::escape(filledIn(value));
  for (const auto& [name, value] : headers) request.headers.emplace_back(name, filledIn(value));
  return request;
}

PrometheusMetrics::PrometheusMetrics(const PrometheusServers& servers, k8s::Clock& clock)
    : clock_(clock), fetcher_(clock) {
  for (const auto& [name, server] : servers) links_.try_emplace(name, server, clock);
}

// An answer bears the time at which it was worked out, which says nothing of its age, so it is given ours.
autoscaling::SourceTraits PrometheusMetrics::traitsOf(const autoscaling::Metric& metric) const {
  return {.scope = metric.query->scope, .longestLag = autoscaling::kLongestLag};
}

void PrometheusMetrics::ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) {
  const autoscaling::Query& query = *metric.query;
  const auto link = links_.find(query.server);
  if (link == links_.end()) {
    done(failed(fmt::format(R"(rollscale was not given a server named "{}" with --prometheus-servers)",
                            query.server)));
    return;
  }
  const PrometheusServer& server = link->second.server;
  if (!server.allows(pods.ns)) {
    done(failed(fmt::format(R"(the server "{}" does not allow namespace {})", query.server, pods.ns)));
    return;
  }
  k8s::Request request = server.request("query?timeout=9s", query.text, pods.ns);
  // Only a server's own settings can make one query mean different things in different namespaces.
  const auto namesNamespace = [](const auto& each) {
    return each.second.find("${namespace}") != std::string::npos;
  };
  const bool byNamespace = std::ranges::any_of(server.headers, namesNamespace) ||
                           std::ranges::any_of(server.parameters, namesNamespace);
  const std::string question = fmt::format("{}\n{}\n{}\n{}", query.server, byNamespace ? pods.ns : "",
                                           k8s::enumName(query.scope), query.text);
  fetcher_.fetch(
      question, link->second.queue, std::move(request),
      [this, scope = query.scope](const k8s::Response& response) {
        return decodeQueryAnswer(response, scope, clock_.now());
      },
      pods.othersWait ? impatiently(question, std::move(done)) : std::move(done));
}

OnAnswer PrometheusMetrics::impatiently(const std::string& question, OnAnswer done) {
  struct Asker {
    OnAnswer done;
    k8s::Handle patience;
  };
  const auto asker = std::make_shared<Asker>(Asker{.done = std::move(done)});
  asker->patience = clock_.after(kPatienceOfOthers, [this, question, waiting = asker.get()] {
    const auto late = late_.find(question);
    std::exchange(waiting->done, nullptr)(late == late_.end() ? failed("the server has not answered yet")
                                                              : late->second.answer);
  });
  return [this, question, asker](const AnswerPointer& answer) {
    asker->patience.reset();
    if (asker->done) {
      late_.erase(question);
      std::exchange(asker->done, nullptr)(answer);
    } else {
      late_[question] = {.answer = answer, .expiry = clock_.after(kLifeOfLateAnswer, [this, question] {
                           late_.erase(std::string(question));
                         })};
    }
  };
}

}  // namespace rollscale
