#pragma once

#include <string>
#include <string_view>

#include "cli/html/markup.h"
#include "cli/output.h"
#include "k8sclient/transport/listener.h"
#include "reconciler/cluster.h"

// What all of the dashboard's pages share. Links are relative, so they keep the token in the path.
namespace rollscale::cli {

using Page = k8s::Listener::Page;
using Reply = k8s::Listener::Reply;

extern const std::string_view kDashboardScript;

// The part of `content` whose id is "live" is fetched again every few seconds.
Page dashboardPage(std::string_view title, const Html& content, unsigned status = 200);
Page redirectTo(const std::string& link);
Html notice(std::string_view text);
Html preformatted(const Lines& lines);
std::string workloadLink(const WorkloadName& workload);
std::string policyLink(const k8s::Key& autoscaler);

}  // namespace rollscale::cli
