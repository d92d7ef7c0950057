#include "cli/html/plots.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/output.h"

namespace rollscale::cli {
namespace {

constexpr double kWidth = 560;
constexpr double kHeight = 170;
constexpr double kLeft = 46;
constexpr double kRight = 20;
constexpr double kTop = 8;
constexpr double kBottom = 22;
// Distinct under the common kinds of colour blindness (Okabe and Ito).
constexpr std::array kColours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"};

double roundStep(double span) {
  const double magnitude = std::pow(10, std::floor(std::log10(span / 4)));
  for (const double factor : {1, 2, 5}) {
    if (factor * magnitude * 5 >= span) return factor * magnitude;
  }
  return 10 * magnitude;
}

Duration timeStep(Duration length) {
  for (const int minutes : {1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720, 1440, 2880, 10080, 43200}) {
    if (std::chrono::minutes(minutes) * 7 >= length) return std::chrono::minutes(minutes);
  }
  return length / 6;
}

class Chart {
 public:
  Chart(const sim::Outcome& outcome, Duration length, double highest, double smallestStep = 0)
      : outcome_(outcome),
        length_(length),
        step_(std::max(roundStep(highest), smallestStep)),
        top_(std::ceil(highest / step_) * step_) {}

  void band(double low, double high) {
    body_ += html(R"(<rect class="band" x="{}" width="{}" y="{:.1f}" height="{:.1f}"/>)", kLeft,
                  kWidth - kLeft - kRight, y(high), y(low) - y(high));
  }

  // A gap in the values is a gap in the line.
  void line(std::string_view name, std::string_view colour,
            const std::vector<std::optional<double>>& values) {
    body_ += html(R"(<path fill="none" stroke="{}" stroke-width="1.8" d="{}"/>)", colour, trace(values));
    addKey(name, colour);
  }

  // Areas are stacked by drawing the tallest first.
  void area(std::string_view name, std::string_view colour, const std::vector<std::optional<double>>& tops) {
    body_.text.insert(0, html(R"(<path fill="{}" d="{}V{}H{:.1f}Z"/>)", colour, trace(tops), y(0),
                              x(outcome_.frames.front().at))
                             .text);
    addKey(name, colour);
  }

  [[nodiscard]] Html figure(std::string_view title, std::string_view unit = "") const {
    Html axes;
    for (int tick = 0; tick <= std::lround(top_ / step_); ++tick) {
      axes += html(
          R"(<line class="grid" x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5:g}{6}</text>)",
          kLeft, kWidth - kRight, y(tick * step_), kLeft - 6, y(tick * step_) + 4, tick * step_, unit);
    }
    const Duration step = timeStep(length_);
    for (Duration at{}; at <= length_; at += step) {
      const std::string label =
          step >= std::chrono::days(1) ? fmt::format("day {}", at / std::chrono::days(1)) : formatElapsed(at);
      axes += html(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(at), kHeight - 6, label);
    }
    Html marks;
    for (const sim::Entry& entry : outcome_.timeline) {
      if (!entry.to)
        marks += html(
            R"(<line class="mark" x1="{0:.1f}" x2="{0:.1f}" y1="{1}" y2="{2}"><title>{3}</title></line>)",
            x(entry.at), kTop, y(0), entry.text);
    }
    return html(
        R"(<figure><figcaption>{0}{1}</figcaption><svg viewBox="0 0 {2} {3}" role="img" aria-label="{0}">{4}{5}{6}</svg></figure>)",
        title, keys_, kWidth, kHeight, axes, body_, marks);
  }

 private:
  [[nodiscard]] double x(Duration at) const {
    return kLeft + ((kWidth - kLeft - kRight) * static_cast<double>(at.count()) /
                    static_cast<double>(length_.count()));
  }
  [[nodiscard]] double y(double value) const {
    return kHeight - kBottom - ((kHeight - kTop - kBottom) * std::clamp(value / top_, 0.0, 1.0));
  }

  [[nodiscard]] std::string trace(const std::vector<std::optional<double>>& values) const {
    std::string path;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const std::optional<double> value = values[index];
      if (!value) continue;
      const double at = x(outcome_.frames[index].at);
      if (index == 0 || !values[index - 1]) {
        path += fmt::format("M{:.1f} {:.1f}", at, y(*value));
      } else if (value != values[index - 1] || index + 1 == values.size() || !values[index + 1]) {
        path += fmt::format("H{:.1f}V{:.1f}", at, y(*value));
      }
    }
    return path;
  }

  void addKey(std::string_view name, std::string_view colour) {
    if (!name.empty())
      keys_ += html(
          R"(<span class="key"><svg viewBox="0 0 1 1" aria-hidden="true"><rect width="1" height="1" fill="{}"/></svg>{}</span>)",
          colour, name);
  }

  const sim::Outcome& outcome_;
  Duration length_;
  double step_;
  double top_;
  Html body_;
  Html keys_;
};

std::vector<std::string> groupNames(const sim::Outcome& outcome) {
  std::vector<std::string> names;
  for (const sim::Frame& frame : outcome.frames) {
    for (const sim::GroupFrame& group : frame.groups) {
      if (std::ranges::find(names, group.name) == names.end()) names.push_back(group.name);
    }
  }
  return names;
}

template <typename Read>
std::vector<std::optional<double>> seriesOf(const sim::Outcome& outcome, const Read& read) {
  std::vector<std::optional<double>> values;
  values.reserve(outcome.frames.size());
  for (const sim::Frame& frame : outcome.frames) values.push_back(read(frame));
  return values;
}

}  // namespace

void Scales::cover(const sim::Outcome& outcome) {
  // Beyond this, one spike would flatten the band that matters.
  constexpr double kHighestRatio = 3;
  for (const sim::Frame& frame : outcome.frames) {
    length = std::max(length, frame.at);
    load = std::max(load, frame.load);
    Count total = 0;
    for (const sim::GroupFrame& group : frame.groups) {
      total += group.pods;
      ratio = std::clamp(group.ratio.value_or(0), ratio, kHighestRatio);
    }
    pods = std::max(pods, static_cast<double>(std::max(total, frame.replicas)));
  }
}

Html plotLoad(const sim::Outcome& outcome, const Scales& scales) {
  Chart chart(outcome, scales.length, scales.load);
  chart.line("", "currentColor", seriesOf(outcome, [](const sim::Frame& frame) { return frame.load; }));
  return chart.figure("Requests a second");
}

Html plotPods(const sim::Outcome& outcome, const Scales& scales) {
  Chart chart(outcome, scales.length, scales.pods, 1);
  const std::vector<std::string> names = groupNames(outcome);
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::span stacked = std::span(names).first(index + 1);
    chart.area(names[index], kColours.at(index % kColours.size()),
               seriesOf(outcome, [&](const sim::Frame& frame) {
                 Count pods = 0;
                 for (const sim::GroupFrame& group : frame.groups)
                   pods += std::ranges::find(stacked, group.name) == stacked.end() ? 0 : group.pods;
                 return static_cast<double>(pods);
               }));
  }
  chart.line("spec.replicas", "currentColor",
             seriesOf(outcome, [](const sim::Frame& frame) { return static_cast<double>(frame.replicas); }));
  return chart.figure("Pods");
}

Html plotUtilization(const sim::Outcome& outcome, const Scales& scales) {
  Chart chart(outcome, scales.length, scales.ratio * 100);
  chart.band(outcome.toleranceLow * 100, outcome.toleranceHigh * 100);
  const std::vector<std::string> names = groupNames(outcome);
  for (std::size_t index = 0; index < names.size(); ++index) {
    chart.line("", kColours.at(index % kColours.size()),
               seriesOf(outcome, [&](const sim::Frame& frame) -> std::optional<double> {
                 const auto group = std::ranges::find(frame.groups, names[index], &sim::GroupFrame::name);
                 if (group == frame.groups.end()) return std::nullopt;
                 const std::optional<double> ratio = group->ratio;
                 return ratio ? std::optional(*ratio * 100) : std::nullopt;
               }));
  }
  return chart.figure("Usage against the target band", "%");
}

}  // namespace rollscale::cli
