#include "cli/html/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

namespace rollscale::cli {
namespace {

// The drawing is stretched to fit, and its labels are HTML, so that they keep their size on a phone.
constexpr double kSide = 1000;
constexpr double kLeastTop = 1e-6;
constexpr double kHighestLinearRatio = 3;
constexpr double kLowestLogarithmicRatio = 0.25;
// How much of a phone's plot one letter of a label takes.
constexpr double kLetterWidth = 0.022;

double roundStep(double span) {
  const double magnitude = std::pow(10, std::floor(std::log10(span / 4)));
  for (const double factor : {1, 2, 5}) {
    if (factor * magnitude * 5 >= span) return factor * magnitude;
  }
  return 10 * magnitude;
}

class ValueScale {
 public:
  ValueScale(const Chart& chart, double highest) : logarithmic_(chart.band && highest > kHighestLinearRatio) {
    if (logarithmic_) {
      const double factor = std::exp2(std::ceil(std::log2(highest / kLowestLogarithmicRatio) / 6));
      ticks_ = {factor > 2 ? 1 / factor : kLowestLogarithmicRatio};
      while (ticks_.back() < highest) ticks_.push_back(ticks_.back() * factor);
      return;
    }
    const double step = std::max(roundStep(highest), chart.wholeNumbers ? 1.0 : 0.0);
    for (double tick = 0; ticks_.size() < 2 || ticks_.back() < highest; ++tick) ticks_.push_back(tick * step);
  }

  [[nodiscard]] double y(double value) const {
    const double low = ticks_.front();
    const double high = ticks_.back();
    return kSide *
           (1 - (logarithmic_ ? std::log(std::max(value, low) / low) / std::log(high / low) : value / high));
  }
  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
  [[nodiscard]] bool isLogarithmic() const { return logarithmic_; }

 private:
  bool logarithmic_;
  std::vector<double> ticks_;
};

std::string abbreviate(double value) {
  for (const auto& [size, letter] : {std::pair(1e9, 'G'), {1e6, 'M'}, {1e3, 'k'}}) {
    if (value >= std::max(size, 1e4)) return fmt::format("{:.3g}{}", value / size, letter);
  }
  return fmt::format("{:.4g}", value);
}

// Each stacked series gets the height of its top, and the tallest is drawn first.
std::vector<Trace> inDrawingOrder(std::vector<Trace> all) {
  const std::span stacked(all.begin(), std::ranges::find_if(all, [](const Trace& each) {
                            return each.style != Trace::Style::Stacked;
                          }));
  for (std::size_t index = 1; index < stacked.size(); ++index) {
    for (std::size_t point = 0; point < stacked[index].points.size(); ++point) {
      if (std::optional<double>& value = stacked[index].points[point].value)
        *value += stacked[index - 1].points.at(point).value.value_or(0);
    }
  }
  std::ranges::reverse(stacked);
  return all;
}

double highestIn(const Chart& chart, const std::vector<Trace>& all) {
  double highest = std::max(chart.leastTop, chart.band ? chart.band->high : 0);
  for (const Trace& series : all) {
    for (const Trace::Point& point : series.points) highest = std::max(highest, point.value.value_or(0));
  }
  return highest > kLeastTop ? highest : 1;
}

Html stroke(const Trace& series, std::string_view path, std::string_view detail = {}) {
  using enum Trace::Style;
  if (series.style == Stacked) return html(R"(<path fill="{}" d="{}"/>)", series.colour, path);
  return html(R"(<path class="{}" stroke="{}"{} d="{}">{}</path>)", series.style == Dots ? "dots" : "line",
              series.colour, Html{series.style == Dashed ? R"( stroke-dasharray="5 3")" : ""}, path,
              detail.empty() ? Html() : html("<title>{}</title>", detail));
}

Html keyFor(const Html& sample, std::string_view name) {
  return html(R"(<span class="key"><svg viewBox="0 0 20 10" aria-hidden="true">{}</svg>{}</span>)", sample,
              name);
}

// What is drawn, in the order of drawing.
struct Layers {
  Html behind;
  Html shapes;
  Html labels;

  void addScale(const ValueScale& scale, std::string_view unit) {
    for (const double tick : scale.ticks()) {
      behind += html(R"(<path class="grid" d="M0 {:.1f}H{}"/>)", scale.y(tick), kSide);
      labels +=
          html(R"(<span class="y" style="top:{:.1f}%">{}{}{}</span>)", scale.y(tick) / 10,
               scale.isLogarithmic() && tick == scale.ticks().front() ? "≤" : "", abbreviate(tick), unit);
    }
  }
  // A phone shows only the even ones.
  void addTick(double x, std::string_view label, bool isOdd) {
    labels += html(R"(<span class="x{}" style="left:{:.1f}%">{}</span>)", isOdd ? " odd" : "", x / 10, label);
  }
  [[nodiscard]] Html figure(std::string_view title, const Html& keys) const {
    return html(
        R"(<figure><figcaption><b>{0}</b>{1}</figcaption><div class="plot"><svg viewBox="0 0 {2} {2}" preserveAspectRatio="none" role="img" aria-label="{0}">{3}{4}</svg>{5}</div></figure>)",
        title, keys, kSide, behind, shapes, labels);
  }
};

Html figureOf(const Curve& curve) {
  std::vector<Curve::Point> all = curve.points;
  for (const Curve::Marked& each : curve.marked) all.push_back(each.point);
  const auto [least, most] = std::ranges::minmax(all | std::views::transform(&Curve::Point::x));
  const double step = roundStep(std::max(most - least, 1.0));
  const double left = std::floor(least / step) * step;
  const int steps = std::max(static_cast<int>(std::ceil((most - left) / step)), 1);
  const double highest = std::ranges::max(all, {}, &Curve::Point::y).y;
  const ValueScale scale({}, highest > kLeastTop ? highest : 1);
  const auto place = [&](const Curve::Point& point) {
    return fmt::format("{:.1f} {:.1f}", kSide * (point.x - left) / (steps * step), scale.y(point.y));
  };
  Layers layers;
  layers.addScale(scale, "");
  for (int tick = 0; tick <= steps; ++tick)
    layers.addTick(kSide * tick / steps, abbreviate(left + (tick * step)), tick % 2 == 1);
  std::string line;
  for (const Curve::Point& point : curve.points) {
    line += (line.empty() ? "M" : "L") + place(point);
    layers.shapes += stroke({.style = Trace::Style::Dots}, "M" + place(point) + "h0", point.detail);
  }
  layers.behind += stroke({}, line);
  Html keys;
  for (const Curve::Marked& each : curve.marked) {
    const Trace dot{.colour = each.colour, .style = Trace::Style::Dots};
    layers.shapes +=
        html(R"(<g class="large">{}</g>)", stroke(dot, "M" + place(each.point) + "h0", each.point.detail));
    keys += keyFor(stroke(dot, "M10 5h0"), each.name);
  }
  return layers.figure(curve.title, keys);
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart)
      : chart_(chart), series_(inDrawingOrder(chart.series)), scale_(chart, highestIn(chart, series_)) {}

  Html figure() && {
    for (const Trace& series : series_) draw(series);
    drawAxes();
    drawShading();
    drawMarks();
    return layers_.figure(chart_.title + (scale_.isLogarithmic() ? " (log scale)" : ""), keys());
  }

 private:
  [[nodiscard]] double x(Time at) const { return kSide * chart_.axis.positionOf(at); }

  void draw(const Trace& series) {
    const std::string_view ground = series.style == Trace::Style::Stacked ? "V1000Z" : "";
    std::string path;
    std::optional<double> last;
    for (const Trace::Point& point : series.points) {
      const double at = x(point.at);
      if (series.style == Trace::Style::Dots) {
        if (point.value)
          layers_.shapes +=
              stroke(series, fmt::format("M{:.1f} {:.1f}h0", at, scale_.y(*point.value)), point.detail);
        continue;
      }
      if (point.value == last && &point != &series.points.back()) continue;
      if (last) {
        path += fmt::format("H{:.1f}{}", at, point.value ? "" : ground);
      } else if (point.value) {
        path += fmt::format("M{:.1f} {:.1f}", at, ground.empty() ? scale_.y(*point.value) : kSide);
      }
      if (point.value) path += fmt::format("V{:.1f}", scale_.y(*point.value));
      last = point.value;
    }
    if (!path.empty()) layers_.shapes += stroke(series, path.append(last ? ground : ""));
  }

  void drawAxes() {
    layers_.addScale(scale_, chart_.band ? "×" : "");
    bool odd = false;
    for (const TimeAxis::Tick& tick : chart_.axis.ticks())
      layers_.addTick(x(tick.at), tick.label, std::exchange(odd, !odd));
  }

  void drawShading() {
    if (const std::optional<Chart::Band>& band = chart_.band; band && band->low < band->high)
      layers_.behind += html(R"(<path class="band" d="M0 {:.1f}H{}V{:.1f}H0Z"/>)", scale_.y(band->high),
                             kSide, scale_.y(band->low));
    std::string path;
    for (const auto& [from, to] : chart_.overloads)
      path += fmt::format("M{0:.1f} 0H{1:.1f}V{2}H{0:.1f}Z", x(from), x(to), kSide);
    if (!path.empty()) layers_.behind += html(R"(<path class="over" d="{}"/>)", path);
  }

  void drawMarks() {
    std::array<double, 2> taken{-1, -1};  // how far each line of labels is filled
    for (const Chart::Mark& mark : chart_.marks) {
      const double at = chart_.axis.positionOf(mark.at);
      layers_.behind += html(R"(<path class="mark" d="M{:.1f} 0V{}"><title>{}: {}</title></path>)",
                             at * kSide, kSide, chart_.axis.format(mark.at), mark.detail);
      const double width = kLetterWidth * static_cast<double>(mark.label.size() + 1);
      const bool backwards = at + width > 1;
      const double begins = backwards ? at - width : at;
      auto* line = std::ranges::find_if(taken, [&](double end) { return end <= begins; });
      if (line == taken.end()) continue;
      *line = begins + width;
      layers_.labels += html(R"(<span style="{}:{:.1f}%;top:{}px">{}</span>)", backwards ? "right" : "left",
                             100 * (backwards ? 1 - at : at), line == taken.begin() ? -15 : -28, mark.label);
    }
  }

  [[nodiscard]] Html keys() const {
    Html all;
    const auto add = [&](const Html& sample, std::string_view name) { all += keyFor(sample, name); };
    constexpr std::string_view kBlock = "M0 0H20V10H0Z";
    for (const Trace& series : chart_.series) {
      const std::string_view line = series.style == Trace::Style::Dots ? "M10 5h0" : "M0 5H20";
      if (!series.name.empty())
        add(stroke(series, series.style == Trace::Style::Stacked ? kBlock : line), series.name);
    }
    if (chart_.band && chart_.band->low < chart_.band->high)
      add(html(R"(<path class="band" d="{}"/>)", kBlock), "tolerated");
    if (!chart_.overloads.empty()) add(html(R"(<path class="over" d="{}"/>)", kBlock), "overloaded");
    return all;
  }

  const Chart& chart_;
  std::vector<Trace> series_;
  ValueScale scale_;
  Layers layers_;
};

}  // namespace

// Distinct under the common kinds of colour blindness: Okabe and Ito's, and Paul Tol's light ones.
std::string_view policyColour(std::size_t index) {
  constexpr std::array<std::string_view, kPolicyColours> kColours{"#d55e00", "#0072b2", "#009e73",
                                                                  "#cc79a7", "#e69f00", "#56b4e9"};
  return kColours.at(index % kColours.size());
}

std::string_view revisionColour(std::size_t index) {
  constexpr std::array<std::string_view, kRevisionColours> kColours{"#77aadd", "#ee8866", "#44bb99",
                                                                    "#aaaa00", "#ffaabb", "#99ddff"};
  return kColours.at(index % kColours.size());
}

Html render(const std::vector<Chart>& charts) {
  Html figures;
  for (const Chart& chart : charts) figures += Drawing(chart).figure();
  return html(R"(<div class="columns">{}</div>)", figures);
}

Html render(const std::vector<Curve>& curves) {
  Html figures;
  for (const Curve& curve : curves) figures += figureOf(curve);
  return html(R"(<div class="columns">{}</div>)", figures);
}

}  // namespace rollscale::cli
