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

// The listener gives up on a request after 15 s, and a page must say something before that.
inline constexpr Duration kPagePatience = std::chrono::seconds(10);

Page dashboardPage(std::string_view title, const Html& content, unsigned status = 200);
Page redirectTo(const std::string& link);
Html notice(std::string_view text);
// The part of a page that is fetched again every few seconds.
Html live(const Html& content);
// Passes on the first page that it is given, or `instead` if none comes in time.
Reply withDeadline(k8s::Clock& clock, Reply reply, Duration patience, std::function<Page()> instead);
Html preformatted(const Lines& lines);
std::string workloadLink(const WorkloadName& workload);
// `page` is policy or pin.
std::string linkTo(std::string page, const k8s::Key& autoscaler);

}  // namespace rollscale::cli
