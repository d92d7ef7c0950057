#pragma once

#include <optional>

#include "cli/html/markup.h"
#include "cli/time_axis.h"

// The plots of reports and the dashboard: values over time, and one value against another.
namespace rollscale::cli {

struct Trace {
  enum class Style : std::uint8_t { Line, Dashed, Dots, Stacked };
  // A value holds until the next point. One without a value begins a gap.
  struct Point {
    Time at;
    std::optional<double> value;
    std::string detail;  // shown on hovering over a dot
  };
  std::string name;
  std::string_view colour = "currentColor";
  Style style = Style::Line;
  std::vector<Point> points;  // stacked series have them at the same times
};

// Each palette's colours differ from one another and from the other's.
inline constexpr std::size_t kPolicyColours = 6;
inline constexpr std::size_t kRevisionColours = 6;
std::string_view policyColour(std::size_t index);
std::string_view revisionColour(std::size_t index);

struct Chart {
  struct Mark {
    Time at;
    std::string label;  // a word or two, left out where there is no room
    std::string detail;
  };
  struct Band {
    double low = 0;
    double high = 0;
  };
  std::string title;  // it names the unit
  TimeAxis axis;
  std::vector<Trace> series;  // stacked ones first
  std::vector<Mark> marks;    // in order of time
  std::vector<std::pair<Time, Time>> overloads;
  // With one, values are multiples of a target. If they go far above it, the scale is logarithmic.
  std::optional<Band> band;
  double leastTop = 0;  // so that charts to be compared can share a scale
  bool wholeNumbers = false;
};

struct Curve {
  struct Point {
    double x = 0;
    double y = 0;
    std::string detail;  // shown on hovering over it
  };
  struct Marked {
    std::string name;
    std::string_view colour;
    Point point;
  };
  std::string title;  // it names both units
  std::vector<Point> points;
  std::vector<Marked> marked;
};

// Side by side where there is room.
Html render(const std::vector<Chart>& charts);
Html render(const std::vector<Curve>& curves);

}  // namespace rollscale::cli
