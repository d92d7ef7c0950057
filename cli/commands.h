#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Each command throws InputError for bad input, and any other exception for a failure.
namespace rollscale::cli {

// Which clusters, and which part of them. The first four are kubectl's.
struct CommonFlags {
  std::string kubeconfig;
  std::string context;
  std::string ns;
  bool allNamespaces = false;
  std::vector<std::string> members;
  std::string memberKubeconfig;
  std::string prometheusServers;
};

struct RunFlags {
  std::string mode = "sidecar";
  bool dryRun = false;
  std::string selector;
  std::string instanceId;
  std::string listen = "127.0.0.1:8091";
  bool leaderElect = false;
  std::string lease = "rollscale";
  std::string logLevel = "info";
  std::string logFormat = "text";
};

struct ExplainFlags {
  std::string name;
  std::vector<std::string> files;
  std::string now;
  std::optional<std::int32_t> replicas;
  std::string output = "text";
};

struct ConvertFlags {
  std::vector<std::string> files;
  std::string to = "autoscaler";
  bool metricsFrom = false;
  bool replaceKeda = false;
  std::string output = "yaml";
};

struct LintFlags {
  std::vector<std::string> files;
  std::string output = "text";
};

struct SimulateFlags {
  std::string scenario;
  std::string prometheusServers;
  std::string report;
  std::string output = "text";
};

struct TuneFlags : SimulateFlags {
  std::string policy;
  std::string overload;
};

struct ReleaseFlags {
  std::string verb;  // promote, abort or retry
  std::string name;
  bool full = false;
};

struct PinFlags {
  std::string name;
  std::optional<std::int32_t> min;
  std::optional<std::int32_t> max;
  std::string duration;
  std::string reason;
};

struct HistoryFlags {
  std::string name;
  std::string since;
  std::string output = "text";
};

struct SurveyFlags {
  std::string name;
  std::vector<std::string> files;
  std::string scenario;  // the case to print as one
  std::string report;
  std::string output = "text";
};

struct DashboardFlags {
  std::string listen = "127.0.0.1:0";
};

void run(const CommonFlags& common, const RunFlags& flags);
void explain(const CommonFlags& common, const ExplainFlags& flags);
void convert(const CommonFlags& common, const ConvertFlags& flags);
void lint(const CommonFlags& common, const LintFlags& flags);
void simulate(const SimulateFlags& flags);
void tune(const TuneFlags& flags);
void steerRelease(const CommonFlags& common, const ReleaseFlags& flags);
void pin(const CommonFlags& common, const PinFlags& flags);
void unpin(const CommonFlags& common, const std::string& name);
void history(const CommonFlags& common, const HistoryFlags& flags);
void survey(const CommonFlags& common, const SurveyFlags& flags);
void dashboard(const CommonFlags& common, const DashboardFlags& flags);
// `format` is autoscaler or scenario.
void printSchema(const std::string& format);

}  // namespace rollscale::cli
