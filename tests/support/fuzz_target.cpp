#include "tests/support/fuzz_target.h"

#include "cli/convert/conversion.h"
#include "cli/explain/inspection.h"
#include "k8sclient/cache/line_splitter.h"
#include "k8sclient/manifests/yaml_writer.h"
#include "k8sclient/objects/timestamp.h"
#include "k8sclient/transport/response_parser.h"
#include "reconciler/autoscaler/checkpoint.h"
#include "reconciler/autoscaler/memory_format.h"
#include "reconciler/metrics/prometheus_answer.h"
#include "reconciler/records/overrides_decoder.h"
#include "reconciler/records/promql.h"
#include "simulator/scenario/load_series.h"
#include "tests/support/manifests.h"

namespace rollscale::testing {
namespace {

void tolerateRefusal(const std::function<void()>& parse) {
  try {
    parse();
  } catch (const k8s::InputError&) {
    return;
  }
}

void parseAsWatch(std::string_view bytes) {
  k8s::LineSplitter lines;
  const auto decode = [](std::string_view line) {
    tolerateRefusal([&] { decodeRollout(k8s::ParsedJson(line)["object"]); });
    return true;
  };
  k8s::ResponseParser reply([&](std::string_view body) { lines.feed(body, decode); }, false);
  if (reply.feed(bytes.substr(0, bytes.size() / 2)).empty() && !reply.done())
    std::ignore = reply.feed(bytes.substr(bytes.size() / 2));
}

void parseAsQuantityOrTime(std::string_view bytes) {
  if (const auto quantity = k8s::Quantity::parse(bytes))
    k8s::formatQuantity(quantity->milli(), k8s::Notation::Binary);
  if (const auto time = k8s::parseTime(bytes)) k8s::formatTime(*time);
  k8s::parseDuration(bytes);
}

void parseAsSelector(std::string_view bytes) {
  tolerateRefusal([&] {
    const k8s::Selector selector = k8s::Selector::parse(bytes);
    if (k8s::Selector::parse(selector.text()) != selector)
      throw std::logic_error("a selector does not read back");
  });
}

void parseAsLoadSeries(std::string_view bytes) {
  tolerateRefusal([&] { sim::parseLoadSeries("load", std::string(bytes), ""); });
}

void parseAsQueryAndAnswer(std::string_view bytes) {
  outlineOf(bytes);
  try {
    std::vector<RangeSample> samples;
    appendRangeAnswer({.status = 200, .body = std::string(bytes)}, samples);
    sim::loadSeriesOf(samples, std::chrono::minutes(1));
  } catch (const std::runtime_error& refusal) {
    if (*refusal.what() == 0) throw;
  }
  for (const autoscaling::Scope scope :
       {autoscaling::Scope::Pod, autoscaling::Scope::Revision, autoscaling::Scope::Workload}) {
    SeriesUse use{.answer = std::make_shared<const MetricAnswer>(
                      decodeQueryAnswer({.status = 200, .body = std::string(bytes)}, scope, {}))};
    const autoscaling::PodState serving{.phase = autoscaling::PodState::Phase::Running,
                                        .ready = autoscaling::PodState::Ready::True};
    readSeries(
        {.type = autoscaling::TargetType::AverageValue}, {.scope = scope}, {.ns = "shop", .name = "web"},
        [](std::string_view, const std::string&) { return true; },
        {{.name = "web-a-b", .revision = "a", .state = serving}}, use);
  }
}

void parseAsManifest(std::string_view bytes) {
  tolerateRefusal([&] {
    k8s::Manifest("file", std::string(bytes)).forEachObject([](const k8s::Manifest::Object& object) {
      k8s::formatYaml(object.fields.json());
    });
  });
}

// Whatever a checkpoint holds, a canary's steps on it stay within the bounds.
void stepOnMemory(std::string_view bytes) {
  AutoscalerMemory stored;
  tolerateRefusal([&] { stored = decodeMemory(bytes); });
  const auto record = std::make_shared<const AutoscalerRecord>(decodeAutoscaler(k8s::Field(autoscalerObject(
      "Autoscaler", {.ns = "shop", .name = "web"}, "Rollout", "maxReplicas: 40, behavior: {}"))));
  const Time start(std::chrono::days(20000) + std::chrono::minutes(15));
  CheckpointState state;
  AutoscalerMemory memory =
      recall(*record,
             k8s::Response{.status = 200,
                           .body = saveRequest(*record, stored, Urgency::Background, state, start).body},
             start)
          .memory;
  const autoscaling::Requests requests{.containers = {{.name = "app", .amounts = {{"cpu", 100}}}}};
  for (Time now = start; now < start + std::chrono::minutes(1); now += autoscaling::kSyncPeriod) {
    autoscaling::Workload workload{.replicas = 6,
                                   .readings = {{.source = {.longestLag = autoscaling::kLongestLag}}}};
    for (const auto& [hash, role, cpu] :
         {std::tuple("stable", autoscaling::Revision::Role::Stable, 30),
          std::tuple("canary", autoscaling::Revision::Role::Candidate, 200)}) {
      workload.revisions.push_back({.hash = hash, .role = role, .trafficShare = 0.5});
      workload.pods.push_back({.name = hash,
                               .revision = hash,
                               .state = {.started = Time(),
                                         .phase = autoscaling::PodState::Phase::Running,
                                         .ready = autoscaling::PodState::Ready::True},
                               .requests = &requests});
      workload.readings[0].perPod.emplace_back(autoscaling::Sample{.value = cpu, .at = now});
    }
    const AutoscalerStep step = stepAutoscaler(
        record, {.scales = {{.version = 1000, .replicas = 6}}, .members = {{.workload = workload}}},
        std::move(memory), now);
    const Count desired = step.reasoning.allocation.decision.desired;
    if (std::holds_alternative<ApplyDecision>(step.effect) && (desired < 1 || desired > 40))
      throw std::logic_error("a decision is out of bounds");
    memory = decodeMemory(encodeMemory(step.memory));
  }
}

void parseAsHistoryPage(std::string_view bytes) {
  tolerateRefusal([&] { readHistory(k8s::ParsedJson(bytes).root()); });
  std::vector<HistoryPage> pages;
  appendEntries(std::array{HistoryEntry{.text = std::string(bytes)}}, pages);
  const boost::json::value stored{{"history", {{"0", {{"page", 0}, {"entries", pages.at(0).packed}}}}}};
  if (readHistory(k8s::Field(stored)).entries.size() != 1)
    throw std::logic_error("an entry does not read back");
}

void forecastFromTrack(std::string_view bytes) {
  tolerateRefusal([&] {
    forecast::Track track = decodeTrack(bytes);
    const Time start = track.memory.openMinute;
    for (Time now = start; now < start + std::chrono::minutes(5); now += std::chrono::minutes(1)) {
      observe(track.memory, 100, track.startUp, now);
      if (!std::isfinite(predict(track.memory, track.startUp, now).demand.value_or(0)))
        throw std::logic_error("a forecast is not a number");
    }
  });
}

void parseAsSchedule(std::string_view bytes) {
  const std::size_t mark = std::min(bytes.find('|'), bytes.size());
  const boost::json::value fields{{"name", "sale"},
                                  {"start", bytes.substr(0, mark)},
                                  {"end", bytes.substr(std::min(mark + 1, bytes.size()))},
                                  {"timeZone", "Europe/Berlin"},
                                  {"minReplicas", 2}};
  tolerateRefusal([&] {
    const auto window = windowAt(decodeSchedule(k8s::Field(fields)), Time(std::chrono::days(20000)));
    if (window && window->until <= window->from) throw std::logic_error("a window ends before it begins");
  });
  tolerateRefusal([&] { decodePin(k8s::Field(fields)["start"]); });
}

void explainAndConvert(std::string_view bytes) {
  std::vector<k8s::Manifest> files;
  tolerateRefusal([&] { files.emplace_back("file", std::string(bytes)); });
  if (files.empty()) return;
  tolerateRefusal(
      [&] { cli::inspectFiles(files, {}, {}, k8s::parseTime("2027-01-02T10:55:14Z").value_or(Time{})); });
  const auto print = [](const cli::Conversion& conversion) {
    for (const boost::json::value& object : conversion.objects) k8s::formatYaml(object);
  };
  for (const cli::Original original : {cli::Original::Suitable, cli::Original::Kept, cli::Original::Replaced})
    tolerateRefusal([&] { print(cli::toAutoscalers(files, original)); });
  tolerateRefusal([&] { print(cli::toHpas(files)); });
}

}  // namespace

const std::map<std::string_view, FuzzTarget>& fuzzTargets() {
  static const std::map<std::string_view, FuzzTarget> kTargets{{"quantity", parseAsQuantityOrTime},
                                                               {"selector", parseAsSelector},
                                                               {"csv", parseAsLoadSeries},
                                                               {"watch", parseAsWatch},
                                                               {"manifest", parseAsManifest},
                                                               {"decoders", explainAndConvert},
                                                               {"memory", stepOnMemory},
                                                               {"history", parseAsHistoryPage},
                                                               {"forecast", forecastFromTrack},
                                                               {"schedule", parseAsSchedule},
                                                               {"query", parseAsQueryAndAnswer}};
  return kTargets;
}

}  // namespace rollscale::testing
