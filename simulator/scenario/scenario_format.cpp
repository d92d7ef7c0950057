#include "simulator/scenario/scenario_format.h"

#include <charconv>
#include <cmath>
#include <filesystem>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "reconciler/records/autoscaler_record.h"
#include "simulator/scenario/dates.h"
#include "simulator/scenario/format.h"
#include "simulator/scenario/load_series.h"

namespace rollscale::sim {
namespace {

using enum Presence;
using k8s::Field;

constexpr Duration kLongestScenario = std::chrono::days(366);

// A scenario as far as it has been read, with what only reading needs.
struct Draft : Scenario {
  std::filesystem::path folder;
  RangeSource ranges;
  std::vector<std::string> compared;
};

ValueFormat<Duration> spanFormat() {
  return {{{"type", {"string", "integer"}},
           {"pattern", "^([0-9]+|([0-9.]+(d|h|m|s|ms|us|ns))+)$"},
           {"minimum", 0}},
          [](const Field& field) {
            const std::optional<Duration> span = field.isText() ? parseSpan(field.text()) : std::nullopt;
            if (field.isText() && !span && field.text().find_first_not_of("0123456789") != std::string::npos)
              field.fail("expected a duration such as 30s, 1h30m or 7d, found \"" + field.text() + '"');
            const Duration duration = span ? *span : field.duration().value_or(Duration{});
            if (duration > kLongestScenario) field.fail("is longer than the limit of 366 days");
            return duration;
          }};
}

ValueFormat<double> rateFormat() {
  return numberFormat(kMaxLoad, "must be from 0 to 1,000,000,000 requests a second");
}

ValueFormat<double> costFormat(double unit) {
  return {{{"type", {"string", "number"}}, {"minimum", 0}}, [unit](const Field& field) {
            const double cost = field.quantity()->approximate() * unit;
            if (cost < 0) field.fail("may not be negative");
            return cost;
          }};
}

ValueFormat<Time> startFormat() {
  return {textFormat().schema, [](const Field& field) {
            const std::optional<Time> start = DateReader().read(field.text());
            if (!start || *start < std::chrono::sys_days(std::chrono::year(1971) / 1 / 1))
              field.fail("expected a date and time after 1970, such as 2027-11-26T08:00:00Z");
            return *start;
          }};
}

ValueFormat<double> percentageFormat() {
  return {{{"type", {"number", "string"}}, {"pattern", "^[0-9.]+%$"}, {"exclusiveMinimum", 1}},
          [](const Field& field) {
            double percent = field.isText() ? 0 : *field.number();
            const std::string text = field.isText() ? field.text() : "";
            const char* end = std::from_chars(text.data(), text.data() + text.size(), percent).ptr;
            if ((field.isText() && std::string_view(end) != "%") || !std::isfinite(percent) || percent <= 1)
              field.fail("must be a percentage above 1, such as 80");
            return percent;
          }};
}

MappingFormat<PodCosts> costsFormat() {
  const ValueFormat cpu = costFormat(1000);
  const ValueFormat memory = costFormat(1);
  const ValueFormat spread = numberFormat(2, "must be from 0 to 2; a spread of 15% is 0.15");
  return {{
      {"startUp", "How long a pod takes to become ready. The default is 30s.", spanFormat(),
       &PodCosts::startUp},
      {"startUpCpu", "Its CPU until then.", cpu, &PodCosts::startUpCpu},
      {"warmUp", "How long warmUpCpu takes to fade. The default is 1m.", spanFormat(), &PodCosts::warmUp},
      {"warmUpCpu", "Extra CPU that fades from the pod's start, ready or not.", cpu, &PodCosts::warmUpCpu},
      {"idleCpu", "CPU with no load.", cpu, &PodCosts::idleCpu},
      {"cpuPerRequest", "CPU for one request a second.", cpu, &PodCosts::cpuPerRequest},
      {"memory", "Memory with no load.", memory, &PodCosts::memory},
      {"memoryPerRequest", "Memory for one request a second.", memory, &PodCosts::memoryPerRequest},
      {"leakPerMinute", "Memory that a pod gains each minute.", memory, &PodCosts::leakPerMinute},
      {"noise", "The log-normal spread of each CPU sample. 15% is 0.15.", spread, &PodCosts::noise},
      {"skew", "The same of each pod's lasting share of the traffic.", spread, &PodCosts::skew},
  }};
}

MappingFormat<LoadPoint> stepFormat() {
  const ValueFormat<bool> flag{{{"type", "boolean"}}, [](const Field& field) { return field.flag(); }};
  return {{
      {"at", "When the load has this value.", spanFormat(), &LoadPoint::at, Required},
      {"requests", "Requests a second.", rateFormat(), &LoadPoint::requests, Required},
      {"ramp", "Reach it gradually from the step before.", flag, &LoadPoint::ramp},
  }};
}

struct SeriesFile {
  std::string csv;
  std::string column;
};

MappingFormat<SeriesFile> seriesFormat() {
  return {{
      {"csv", "A file with a column of times.", textFormat(), &SeriesFile::csv, Required},
      {"column", "The column of the load, if there are several.", textFormat(), &SeriesFile::column},
  }};
}

struct SeriesQuery {
  std::string server;
  std::string query;
  Duration last{};
  std::optional<Time> until;
  Duration step = std::chrono::minutes(1);
};

MappingFormat<SeriesQuery> queryFormat() {
  return {{
      {"server", "One of those in --prometheus-servers.", textFormat(), &SeriesQuery::server, Required},
      {"query", "It must give one series, of requests a second.", textFormat(), &SeriesQuery::query,
       Required},
      {"last", "How far back it goes, such as 28d.", spanFormat(), &SeriesQuery::last, Required},
      {"until", "The date and time at which it ends. The default is now.", startFormat(),
       &SeriesQuery::until},
      {"step", "The time between its points. The default is 1m.", spanFormat(), &SeriesQuery::step},
  }};
}

LoadSeries querySeries(const Field& fields, const Draft& draft) {
  const SeriesQuery query = queryFormat().read(fields);
  if (query.step < std::chrono::seconds(15)) fields["step"].fail("must be at least 15s");
  if (query.last < query.step) fields["last"].fail("must be at least one step");
  if (!draft.ranges.fetch) fields.fail("no server can be asked here");
  const Time until = query.until.value_or(std::chrono::floor<std::chrono::minutes>(draft.ranges.now));
  try {
    return loadSeriesOf(
        draft.ranges.fetch({.server = query.server,
                            .text = query.query,
                            .ns = Field(draft.contenders[0].autoscaler)["metadata"]["namespace"].text(),
                            .from = until - query.last,
                            .to = until,
                            .step = query.step}),
        query.step);
  } catch (const k8s::InputError& error) {
    fields.fail(error.what());
  }
}

void adoptSeries(const std::string& name, LoadSeries series, Draft& draft) {
  if (series.gaps > 0) {
    draft.notes.push_back(
        fmt::format("{} has gaps: {} of its {} rows have no load, and the load before them is held", name,
                    series.gaps, series.gaps + series.points.size()));
  }
  draft.start = series.start.value_or(draft.start);
  draft.isDated = series.start.has_value();
  draft.load = std::move(series.points);
  draft.duration = draft.load.back().at;
}

void readLoad(const Field& load, Draft& draft) {
  if (load.isText()) load.fail("expected a number without quotes, a list of steps, or {csv: FILE}");
  if (load.json().is_number()) {
    draft.load = {{.requests = rateFormat().read(load)}};
  } else if (load.json().is_object() && load["prometheus"]) {
    load.allowOnly({"prometheus"});
    adoptSeries("the query", querySeries(load["prometheus"], draft), draft);
  } else if (load.json().is_object()) {
    const SeriesFile file = seriesFormat().read(load);
    const std::string& path = draft.files.emplace_back(draft.folder / file.csv);
    adoptSeries(path, parseLoadSeries(path, k8s::readFile(path), file.column), draft);
  } else {
    const MappingFormat format = stepFormat();
    for (const Field& step : load.items()) {
      const LoadPoint point = format.read(step);
      if (!draft.load.empty() && point.at <= draft.load.back().at)
        step["at"].fail("must be later than the step before");
      draft.load.push_back(point);
    }
    if (draft.load.empty()) load.fail("needs at least one step");
  }
}

// The fields of all kinds of event.
struct EventFields {
  Duration at{};
  std::string verb;
  PodCosts costs;
  std::optional<Count> replicas;
  std::optional<Count> maxReplicas;
  double requests = 0;
  Duration length{};
  std::string cluster;
};

struct EventKind {
  std::string_view verb;
  std::vector<Property<EventFields>> properties;  // besides `at` and `do`
  std::function<decltype(Event::action)(const EventFields&)> action;

  [[nodiscard]] MappingFormat<EventFields> format() const {
    MappingFormat<EventFields> all{
        {{"at", "When it happens.", spanFormat(), &EventFields::at, Required},
         {"do", "What happens.", choiceFormat({verb}), &EventFields::verb, Required}}};
    std::ranges::copy(properties, std::back_inserter(all.properties));
    return all;
  }
};

std::vector<EventKind> eventKinds() {
  using Fields = EventFields;
  const auto always = [](const auto& action) { return [action](const Fields&) { return action; }; };
  const Property<Fields> length("for", "How long it lasts.", spanFormat(), &Fields::length, Required);
  return {
      {"deploy",
       {{"pods", "The costs that differ from the first revision's.", costsFormat().schema(),
         [](const Field& field, Fields& event) { event.costs = costsFormat().read(field, event.costs); }}},
       always(Deploy())},
      {"promote", {}, always(RolloutCommand::Promote)},
      {"promoteFull", {}, always(RolloutCommand::PromoteFull)},
      {"abort", {}, always(RolloutCommand::Abort)},
      {"retry", {}, always(RolloutCommand::Retry)},
      {"pause", {}, always(SetPaused{true})},
      {"resume", {}, always(SetPaused{false})},
      {"scale",
       {{"replicas", "The new count. Without it, the field is removed.", wholeFormat(Field::kInt32Max),
         &Fields::replicas}},
       [](const Fields& event) { return SetReplicas{event.replicas}; }},
      {"previewLoad",
       {{"requests", "Load that only the canary or the preview receives.", rateFormat(), &Fields::requests,
         Required}},
       [](const Fields& event) { return SetPreviewLoad{event.requests}; }},
      {"pin",
       {length,
        {"min", "The fewest replicas.", wholeFormat(Field::kInt32Max), &Fields::replicas, Required},
        {"max", "The most replicas.", wholeFormat(Field::kInt32Max), &Fields::maxReplicas}},
       [](const Fields& event) {
         return SetPin{.pin = bounds::Pin{.minReplicas = event.replicas, .maxReplicas = event.maxReplicas},
                       .length = event.length};
       }},
      {"unpin", {}, always(SetPin())},
      {"metricsOutage", {length}, [](const Fields& event) { return MetricsOutage{event.length}; }},
      {"memberOutage",
       {length, {"cluster", "The cluster of one of the pools.", textFormat(), &Fields::cluster, Required}},
       [](const Fields& event) { return MemberOutage{.cluster = event.cluster, .length = event.length}; }},
  };
}

bool hasMember(const Scenario& scenario, const std::string& cluster) {
  return std::ranges::any_of(scenario.contenders, [&](const Contender& contender) {
    const std::vector<pools::Pool> pools = decodeAutoscaler(Field(contender.autoscaler)).pools;
    return std::ranges::find(pools, cluster, &pools::Pool::cluster) != pools.end();
  });
}

void checkEvent(const Event& event, const Field& fields, const Scenario& scenario) {
  if (const auto* outage = std::get_if<MemberOutage>(&event.action);
      outage && !hasMember(scenario, outage->cluster))
    fields["cluster"].fail("must be the cluster of one of the pools");
  if (const auto* set = std::get_if<SetPin>(&event.action);
      set && set->pin &&
      set->pin->maxReplicas.value_or(kMaxCount) < std::max<Count>(set->pin->minReplicas.value_or(0), 1))
    fields["max"].fail("must be at least 1, and not below min");
  const AutoscalerRecord first = decodeAutoscaler(Field(scenario.contenders[0].autoscaler));
  if (first.targetsRollout()) return;
  if (std::holds_alternative<Deploy>(event.action) && first.target.kind != "Deployment")
    fields["do"].fail("needs a Rollout or a Deployment as the target");
  if (std::holds_alternative<RolloutCommand>(event.action) ||
      std::holds_alternative<SetPaused>(event.action) || std::holds_alternative<SetPreviewLoad>(event.action))
    fields["do"].fail("needs a Rollout as the target");
}

void readEvents(const Field& events, Draft& draft) {
  const std::vector<EventKind> kinds = eventKinds();
  std::vector<std::string_view> verbs;
  std::ranges::transform(kinds, std::back_inserter(verbs), &EventKind::verb);
  for (const Field& item : events.items()) {
    const EventKind& kind = *std::ranges::find(kinds, item["do"].oneOf(verbs), &EventKind::verb);
    const EventFields fields = kind.format().read(item, {.costs = draft.costs[""]});
    Event& event = draft.events.emplace_back(Event{
        .at = fields.at, .action = kind.action(fields), .verb = fields.verb, .description = fields.verb});
    if (auto* deploy = std::get_if<Deploy>(&event.action)) {
      deploy->revision = fmt::format("v{}", draft.costs.size() + 1);
      draft.costs[deploy->revision] = fields.costs;
    } else if (std::holds_alternative<SetReplicas>(event.action)) {
      event.description = fields.replicas ? fmt::format("spec.replicas is set to {}", *fields.replicas)
                                          : "spec.replicas is removed";
    }
    checkEvent(event, item, draft);
  }
}

void readManifests(const Field& field, Draft& draft) {
  std::vector<std::string> paths;
  std::vector<k8s::Field> objects;
  for (const Field& item : field.items()) {
    if (item.json().is_object()) {
      objects.push_back(item);
    } else {
      paths.push_back(draft.folder / item.text());
    }
  }
  std::vector<k8s::Manifest> files = k8s::loadManifests(paths);
  std::ranges::transform(files, std::back_inserter(draft.files), &k8s::Manifest::name);
  for (const Field& object : objects)
    files.emplace_back(k8s::formatPath(object.path()), boost::json::serialize(object.json()));
  // A copy allocates where its original did, and threads that play this must not share the file's arena.
  for (const FileObject& object : readObjects(files, "default"))
    draft.objects.push_back({.apiVersion = object.apiVersion,
                             .kind = object.kind,
                             .value = boost::json::value(object.value, boost::json::storage_ptr()),
                             .namesItsNamespace = object.namesItsNamespace});
  try {
    draft.contenders = contendersAmong(draft.objects, draft.compared);
  } catch (const k8s::InputError& error) {
    field.fail(error.what());
  }
}

MappingFormat<Draft> scenarioFormat() {
  const auto constant = [](std::string_view key, std::string_view value) {
    const ValueFormat format = choiceFormat({value});
    return Property<Draft>(
        key, "Says that this is a scenario.", format.schema,
        [read = format.read](const Field& field, Draft&) { read(field); }, Required);
  };
  const auto member = []<typename Value>(Value Scenario::* pointer) {
    return static_cast<Value Draft::*>(pointer);
  };
  const ValueFormat calculation = choiceFormat({"Kubernetes", "RolloutAware"});
  const boost::json::object rangeSchema = MappingFormat<Draft>{
      {{"prometheus", "A range query.", queryFormat().schema(), nullptr,
        Required}}}.schema();
  boost::json::array events;
  for (const EventKind& kind : eventKinds()) events.push_back(kind.format().schema());
  return {{
      constant("kind", "Scenario"),
      constant("apiVersion", "rollscale.dev/v1alpha1"),
      {"title", "For the report.", textFormat(), member(&Scenario::title)},
      {"compare", "Run each policy under each of these calculations.", listSchema(calculation.schema),
       [read = calculation.read](const Field& field, Draft& draft) {
         for (const Field& item : field.items()) {
           if (std::ranges::count(draft.compared, read(item)) == 0) draft.compared.push_back(read(item));
         }
       }},
      {"manifests",
       "Objects, or files or folders relative to this file. Each HPA and Autoscaler is a policy.",
       listSchema({{"type", {"string", "object"}}}), readManifests, Required},
      {"load",
       "Requests a second: a number, steps, a CSV file or a range query.",
       {{"anyOf", boost::json::array{rateFormat().schema, listSchema(stepFormat().schema()),
                                     seriesFormat().schema(), rangeSchema}}},
       readLoad,
       Required},
      {"duration", "Up to 366 days. With a CSV file it defaults to the file's length.", spanFormat(),
       member(&Scenario::duration)},
      {"scrapeInterval", "How often pods are sampled. The default is 15s.", spanFormat(),
       member(&Scenario::scrapeInterval)},
      {"routerDelay", "How long a new weight takes to move traffic.", spanFormat(),
       member(&Scenario::routerDelay)},
      {"seed", "Fixes all randomness.", wholeFormat(std::numeric_limits<std::int64_t>::max()),
       member(&Scenario::seed)},
      {"start", "The date and time at which it begins. The default is the CSV file's.", startFormat(),
       member(&Scenario::start)},
      {"measureFrom", "How much of the beginning the summary leaves out.", spanFormat(),
       member(&Scenario::measureFrom)},
      {"overloadAt", "A revision is overloaded above this percentage of its CPU request.", percentageFormat(),
       member(&Scenario::overloadAt)},
      {"pods", "What a pod of the first revision costs.", costsFormat().schema(),
       [](const Field& field, Draft& draft) { draft.costs[""] = costsFormat().read(field); }, Required},
      {"events", "What happens, and when.", listSchema({{"anyOf", std::move(events)}}), readEvents},
  }};
}

Scenario decodeScenario(const Field& root, const std::string& folder, const RangeSource& ranges) {
  // Any other kind of file would otherwise be refused for its first field.
  std::ignore = root["kind"].oneOf({"Scenario"});
  Draft draft = scenarioFormat().read(root, {.folder = folder, .ranges = ranges});
  draft.isDated |= static_cast<bool>(root["start"]);
  if (!root["load"].json().is_object()) std::ignore = root["duration"].required();
  if (draft.duration < autoscaling::kSyncPeriod || draft.duration > kLongestScenario)
    root["duration"].fail("must be from 15s to 366 days");
  if (draft.scrapeInterval < std::chrono::seconds(1)) root["scrapeInterval"].fail("must be at least 1s");
  if (draft.measureFrom >= draft.duration) root["measureFrom"].fail("must be before the scenario ends");
  for (std::size_t index = 0; index < draft.events.size(); ++index) {
    if (draft.events[index].at > draft.duration)
      root["events"].items()[index]["at"].fail("is after the scenario ends");
  }
  return std::move(static_cast<Scenario&>(draft));
}

}  // namespace

Scenario readScenario(const k8s::Manifest& file, const std::string& folder, const RangeSource& ranges) {
  std::optional<Scenario> scenario;
  file.forEachDocument([&](const Field& root) {
    if (scenario) root.fail("a scenario file holds one document; list other files under manifests");
    scenario = decodeScenario(root, folder, ranges);
  });
  if (!scenario) throw k8s::InputError("the scenario file is empty");
  scenario->files.push_back(file.name());
  return std::move(*scenario);
}

boost::json::object scenarioSchema() {
  return scenarioFormat().schema();
}

}  // namespace rollscale::sim
