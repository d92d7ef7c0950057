#include "simulator/scenario/scenario.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "reconciler/records/autoscaler_record.h"
#include "reconciler/records/rollout_record.h"
#include "simulator/scenario/dates.h"
#include "simulator/scenario/load_series.h"

namespace rollscale::sim {
namespace {

constexpr Duration kLongestScenario = std::chrono::days(366);

Duration requiredDuration(const k8s::Field& field) {
  const std::optional<Duration> span = field.required().isText() ? parseSpan(field.text()) : std::nullopt;
  const Duration duration = span ? *span : field.duration().value_or(Duration{});
  if (duration > kLongestScenario) field.fail("is longer than the limit of 366 days");
  return duration;
}

double requestRate(const k8s::Field& field) {
  const double rate = field.required().number().value_or(0);
  if (rate < 0 || rate > kMaxLoad) field.fail("must be from 0 to 1,000,000,000 requests a second");
  return rate;
}

Time decodeStart(const k8s::Field& field) {
  const std::optional<Time> start = DateReader().read(field.text());
  if (!start || *start < std::chrono::sys_days(std::chrono::year(1971) / 1 / 1))
    field.fail("expected a date and time after 1970, such as 2027-11-26T08:00:00Z");
  return *start;
}

double decodePercentage(const k8s::Field& field) {
  double percent = field.isText() ? 0 : *field.number();
  const std::string text = field.isText() ? field.text() : "";
  const char* end = std::from_chars(text.data(), text.data() + text.size(), percent).ptr;
  if ((field.isText() && std::string_view(end) != "%") || !std::isfinite(percent) || percent <= 1)
    field.fail("must be a percentage above 1, such as 80");
  return percent;
}

PodCosts decodeCosts(const k8s::Field& fields, PodCosts costs) {
  fields.allowOnly({"startUp", "startUpCpu", "warmUp", "warmUpCpu", "idleCpu", "cpuPerRequest", "memory",
                    "memoryPerRequest", "leakPerMinute", "noise", "skew"});
  const auto readSpread = [&](std::string_view key, double& spread) {
    spread = fields[key].number().value_or(spread);
    if (spread < 0 || spread > 2) fields[key].fail("must be from 0 to 2; a spread of 15% is 0.15");
  };
  const auto read = [&](std::string_view key, double unit, double& cost) {
    if (const auto quantity = fields[key].quantity()) cost = quantity->approximate() * unit;
    if (cost < 0) fields[key].fail("may not be negative");
  };
  if (fields["startUp"]) costs.startUp = requiredDuration(fields["startUp"]);
  read("startUpCpu", 1000, costs.startUpCpu);
  if (fields["warmUp"]) costs.warmUp = requiredDuration(fields["warmUp"]);
  read("warmUpCpu", 1000, costs.warmUpCpu);
  read("idleCpu", 1000, costs.idleCpu);
  read("cpuPerRequest", 1000, costs.cpuPerRequest);
  read("memory", 1, costs.memory);
  read("memoryPerRequest", 1, costs.memoryPerRequest);
  read("leakPerMinute", 1, costs.leakPerMinute);
  readSpread("noise", costs.noise);
  readSpread("skew", costs.skew);
  return costs;
}

std::vector<LoadPoint> decodeLoad(const k8s::Field& load, const std::filesystem::path& folder,
                                  std::vector<std::string>& notes) {
  if (load.required().json().is_number()) return {{.requests = requestRate(load)}};
  if (load.json().is_string()) load.fail("expected a number without quotes, a list of steps, or {csv: FILE}");
  if (load.json().is_object()) {
    load.allowOnly({"csv", "column"});
    const std::string path = folder / load["csv"].required().text();
    LoadSeries series = parseLoadSeries(path, k8s::readFile(path), load["column"].text());
    if (series.gaps > 0) {
      notes.push_back(
          fmt::format("{} has gaps: {} of its {} rows have no load, and the load before them is held", path,
                      series.gaps, series.gaps + series.points.size()));
    }
    return std::move(series.points);
  }
  std::vector<LoadPoint> points;
  for (const k8s::Field& step : load.items()) {
    step.allowOnly({"at", "requests", "ramp"});
    const LoadPoint point{.at = requiredDuration(step["at"]),
                          .requests = requestRate(step["requests"]),
                          .ramp = step["ramp"].flag()};
    if (!points.empty() && point.at <= points.back().at)
      step["at"].fail("must be later than the step before");
    points.push_back(point);
  }
  if (points.empty()) load.fail("needs at least one step");
  return points;
}

bool hasMember(const Scenario& scenario, const std::string& cluster) {
  return !cluster.empty() && std::ranges::any_of(scenario.contenders, [&](const Contender& contender) {
    const std::vector<pools::Pool> pools = decodeAutoscaler(k8s::Field(contender.autoscaler)).pools;
    return std::ranges::find(pools, cluster, &pools::Pool::cluster) != pools.end();
  });
}

Event decodeEvent(const k8s::Field& fields, Scenario& scenario) {
  const std::string kind =
      fields["do"].oneOf({"deploy", "promote", "promoteFull", "abort", "retry", "pause", "resume", "scale",
                          "previewLoad", "metricsOutage", "memberOutage"});
  const std::map<std::string, RolloutCommand> commands{{"promote", RolloutCommand::Promote},
                                                       {"promoteFull", RolloutCommand::PromoteFull},
                                                       {"abort", RolloutCommand::Abort},
                                                       {"retry", RolloutCommand::Retry}};
  Event event{.at = requiredDuration(fields["at"]), .description = kind};
  if (event.at > scenario.duration) fields["at"].fail("is after the scenario ends");
  if (kind == "deploy") {
    fields.allowOnly({"at", "do", "pods"});
    const std::string revision = fmt::format("v{}", scenario.costs.size() + 1);
    scenario.costs[revision] = decodeCosts(fields["pods"], scenario.costs[""]);
    event.action = Deploy{revision};
  } else if (kind == "scale") {
    fields.allowOnly({"at", "do", "replicas"});
    event.action = SetReplicas{fields["replicas"].integer()};
    event.description = fields["replicas"] ? "spec.replicas is set to " + fields["replicas"].text()
                                           : "spec.replicas is removed";
  } else if (kind == "previewLoad") {
    fields.allowOnly({"at", "do", "requests"});
    event.action = SetPreviewLoad{requestRate(fields["requests"])};
  } else if (kind == "metricsOutage") {
    fields.allowOnly({"at", "do", "for"});
    event.action = MetricsOutage{requiredDuration(fields["for"])};
  } else if (kind == "memberOutage") {
    fields.allowOnly({"at", "do", "for", "cluster"});
    if (!hasMember(scenario, fields["cluster"].text()))
      fields["cluster"].fail("must be the cluster of one of the pools");
    event.action =
        MemberOutage{.cluster = fields["cluster"].text(), .length = requiredDuration(fields["for"])};
  } else if (kind == "pause" || kind == "resume") {
    fields.allowOnly({"at", "do"});
    event.action = SetPaused{kind == "pause"};
  } else {
    fields.allowOnly({"at", "do"});
    event.action = commands.at(kind);
  }
  const AutoscalerRecord first = decodeAutoscaler(k8s::Field(scenario.contenders[0].autoscaler));
  if (kind == "deploy" && !first.targetsRollout() && first.target.kind != "Deployment")
    fields["do"].fail("needs a Rollout or a Deployment as the target");
  if ((commands.contains(kind) || kind == "pause" || kind == "resume" || kind == "previewLoad") &&
      !first.targetsRollout())
    fields["do"].fail("needs a Rollout as the target");
  return event;
}

// Each HPA and Autoscaler is run alone, as an Autoscaler, under its own calculation or each one in `compare`.
void chooseContenders(const k8s::Field& root, Scenario& scenario) {
  std::vector<std::string> compared;
  for (const k8s::Field& item : root["compare"].items())
    compared.push_back(item.oneOf({"Kubernetes", "RolloutAware"}));
  for (const FileObject& object : scenario.objects) {
    if (!object.kind.ends_with("Autoscaler")) continue;
    const k8s::Field fields(object.value);
    std::string own = object.kind == "Autoscaler" ? fields["spec"]["calculation"].text() : "Kubernetes";
    if (own.empty()) own = "RolloutAware";
    for (const std::string& calculation : compared.empty() ? std::vector{own} : compared) {
      Contender contender{.label = fmt::format("{} ({})", fields["metadata"]["name"].text(),
                                               calculation == "Kubernetes" ? "stock HPA" : calculation),
                          .autoscaler = object.value};
      contender.autoscaler.as_object().erase("status");
      contender.autoscaler.at("spec").as_object()["calculation"] = calculation;
      contender.autoscaler.at("spec").as_object().erase("dryRun");
      const AutoscalerRecord record = decodeAutoscaler(k8s::Field(contender.autoscaler));
      if (record.fault) root["manifests"].fail(contender.label + ": " + record.fault->what());
      for (const pools::Pool& pool : record.pools) {
        const bool found = std::ranges::any_of(scenario.objects, [&](const FileObject& each) {
          const k8s::Field metadata = k8s::Field(each.value)["metadata"];
          return each.kind == record.target.kind && metadata["name"].text() == pool.targetName &&
                 metadata["namespace"].text() == *record.meta.ns;
        });
        if (!found)
          root["manifests"].fail(fmt::format("{} scales {} {}, which is in none of them", contender.label,
                                             record.target.kind, pool.targetName));
      }
      scenario.contenders.push_back(std::move(contender));
    }
  }
  if (scenario.contenders.empty())
    root["manifests"].fail("none of them has an Autoscaler or a HorizontalPodAutoscaler");
}

Scenario decodeScenario(const k8s::Field& root, const std::filesystem::path& folder) {
  std::ignore = root["kind"].oneOf({"Scenario"});
  std::ignore = root["apiVersion"].oneOf({"rollscale.dev/v1alpha1"});
  root.allowOnly({"apiVersion", "kind", "title", "manifests", "compare", "duration", "load", "pods", "events",
                  "scrapeInterval", "routerDelay", "seed", "start", "measureFrom", "overloadAt"});
  std::vector<std::string> paths;
  for (const std::string& path : root["manifests"].required().texts()) paths.push_back(folder / path);
  std::vector<k8s::Manifest> files;
  for (const std::string& path : k8s::expandManifestPaths(paths)) files.push_back(k8s::Manifest::load(path));

  Scenario scenario{.title = root["title"].text(), .objects = readObjects(files, "default")};
  scenario.load = decodeLoad(root["load"], folder, scenario.notes);
  chooseContenders(root, scenario);
  scenario.duration = root["duration"] || !root["load"].json().is_object()
                          ? requiredDuration(root["duration"])
                          : scenario.load.back().at;
  if (scenario.duration < autoscaling::kSyncPeriod || scenario.duration > kLongestScenario)
    root["duration"].fail("must be from 15s to 366 days");
  if (root["scrapeInterval"]) scenario.scrapeInterval = requiredDuration(root["scrapeInterval"]);
  if (scenario.scrapeInterval < std::chrono::seconds(1)) root["scrapeInterval"].fail("must be at least 1s");
  if (root["routerDelay"]) scenario.routerDelay = requiredDuration(root["routerDelay"]);
  if (const auto seed = root["seed"].integer(0, std::numeric_limits<std::int64_t>::max()))
    scenario.seed = static_cast<std::uint64_t>(*seed);
  if (root["start"]) scenario.start = decodeStart(root["start"]);
  if (root["measureFrom"]) scenario.measureFrom = requiredDuration(root["measureFrom"]);
  if (scenario.measureFrom >= scenario.duration) root["measureFrom"].fail("must be before the scenario ends");
  if (root["overloadAt"]) scenario.overloadAt = decodePercentage(root["overloadAt"]);
  scenario.costs[""] = decodeCosts(root["pods"].required(), {});
  for (const k8s::Field& event : root["events"].items())
    scenario.events.push_back(decodeEvent(event, scenario));
  return scenario;
}

}  // namespace

double loadAt(const std::vector<LoadPoint>& load, Duration at) {
  const auto next = std::ranges::upper_bound(load, at, {}, &LoadPoint::at);
  if (next == load.begin()) return next->requests;
  const LoadPoint& last = *std::prev(next);
  if (next == load.end() || !next->ramp) return last.requests;
  return std::lerp(
      last.requests, next->requests,
      static_cast<double>((at - last.at).count()) / static_cast<double>((next->at - last.at).count()));
}

Scenario readScenario(const k8s::Manifest& file, const std::string& folder) {
  std::optional<Scenario> scenario;
  file.forEachDocument([&](const k8s::Field& root) {
    if (scenario) root.fail("a scenario file holds one document; list other files under manifests");
    scenario = decodeScenario(root, folder);
  });
  if (!scenario) throw k8s::InputError("the scenario file is empty");
  return std::move(*scenario);
}

}  // namespace rollscale::sim
