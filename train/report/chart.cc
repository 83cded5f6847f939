#include "train/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace boxilies {
namespace {

// The picture, and the plot inside it.
constexpr int kChartWidth = 440;
constexpr int kChartHeight = 250;
constexpr double kPlotLeft = 52;
constexpr double kPlotRight = 420;
constexpr double kPlotTop = 12;
constexpr double kPlotBottom = 222;

constexpr std::size_t kMostPoints = 240;
constexpr std::size_t kMostDots = 40;

struct CurvePoint {
  double seconds = 0;
  double value = 0;
};
using Curve = std::vector<CurvePoint>;

// Round ticks that enclose a range.
class Axis {
 public:
  Axis(double least, double most) {
    if (most - least <= 1e-9 * std::max(1.0, std::abs(most))) {
      least -= least == 0 ? 0 : std::abs(least) / 10;
      most = least == 0 ? 1 : most;
    }
    const double rough = (most - least) / 6;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {10, 5, 2, 1}) {
      step_ = factor * power >= rough ? factor * power : step_;
    }
    // Rounding must not add a tick, such as one above 100%.
    first_ = std::floor(least / step_ + 1e-6);
    steps_ = static_cast<int>(std::ceil(most / step_ - 1e-6) - first_);
  }

  int steps() const { return steps_; }
  double tick(int index) const { return (first_ + index) * step_; }
  double place(double value, double from, double to) const {
    return std::lerp(from, to, (value - tick(0)) / (steps_ * step_));
  }

 private:
  double step_ = 1;
  double first_ = 0;
  int steps_ = 1;
};

struct TimeUnit {
  double seconds;
  const char* name;
};

TimeUnit time_unit_for(double seconds) {
  if (seconds < 180) return {1, "s"};
  return seconds < 3 * 3600 ? TimeUnit{60, "min"} : TimeUnit{3600, "h"};
}

struct Plot {
  TimeUnit unit;
  Axis time;
  Axis values;

  double x(double seconds) const {
    return time.place(seconds / unit.seconds, kPlotLeft, kPlotRight);
  }
  double y(double value) const { return values.place(value, kPlotBottom, kPlotTop); }
};

// A long run's neighbouring rows are averaged, so the page stays small.
Curve curve_of(const History& history, const std::string& key) {
  Curve all;
  for (const HistoryRow& row : history) {
    if (row.contains(key)) all.push_back({row.at("seconds"), row.at(key)});
  }
  Curve curve(std::min(all.size(), kMostPoints));
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const std::size_t from = i * all.size() / curve.size();
    const std::size_t to = (i + 1) * all.size() / curve.size();
    for (std::size_t j = from; j < to; ++j) {
      curve[i].seconds += all[j].seconds / static_cast<double>(to - from);
      curve[i].value += all[j].value / static_cast<double>(to - from);
    }
  }
  return curve;
}

std::string grid_svg(const Plot& plot, Unit unit) {
  std::string svg;
  for (int i = 0; i <= plot.values.steps(); ++i) {
    const double tick = plot.values.tick(i);
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="y" x="{3}" y="{1:.1f}">{4}</text>)",
        kPlotLeft, plot.y(tick), kPlotRight, kPlotLeft - 8,
        unit == Unit::kShare ? fmt::format("{:.4g}%", tick * 100) : format_figure(tick, unit));
  }
  for (int i = 0; i <= plot.time.steps(); ++i) {
    const double tick = plot.time.tick(i);
    svg += fmt::format(R"(<text class="x" x="{:.1f}" y="{}">{:g} {}</text>)",
                       plot.x(tick * plot.unit.seconds), kPlotBottom + 20, tick, plot.unit.name);
  }
  return svg;
}

std::string curve_svg(const Plot& plot, const Curve& curve, Unit unit, std::size_t series) {
  std::string points;
  std::string dots;
  for (const CurvePoint& sample : curve) {
    const double x = plot.x(sample.seconds);
    const double y = plot.y(sample.value);
    points += fmt::format("{:.1f},{:.1f} ", x, y);
    if (curve.size() > kMostDots) continue;
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{} at {}</title></circle>)",
                        x, y, format_figure(sample.value, unit), format_duration(sample.seconds));
  }
  return fmt::format(R"(<g class="series{}"><polyline points="{}"/>{}</g>)", series, points, dots);
}

}  // namespace

std::string format_figure(double value, Unit unit) {
  if (unit == Unit::kShare) {
    // A bot that still errs must not read as 100%.
    const bool is_nearly_all = value > 0.999 && value < 1;
    return is_nearly_all ? fmt::format("{:.2f}%", std::min(value * 100, 99.99))
                         : fmt::format("{:.1f}%", value * 100);
  }
  const double size = std::abs(value);
  if (unit == Unit::kCount && size >= 999.5e6) return fmt::format("{:.3g} G", value / 1e9);
  if (unit == Unit::kCount && size >= 999.5e3) return fmt::format("{:.3g} M", value / 1e6);
  if (unit == Unit::kCount && size >= 999.5) return fmt::format("{:.3g} k", value / 1e3);
  return size >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string format_duration(double seconds) {
  const TimeUnit unit = time_unit_for(seconds);
  return fmt::format("{:.1f} {}", seconds / unit.seconds, unit.name);
}

std::string chart_figure(const Chart& chart, const History& history) {
  std::vector<Curve> curves;
  double least = chart.from_zero ? 0 : std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::lowest();
  for (const ChartSeries& series : chart.series) {
    for (const CurvePoint& sample : curves.emplace_back(curve_of(history, series.key))) {
      least = std::min(least, sample.value);
      most = std::max(most, sample.value);
    }
  }
  if (std::ranges::all_of(curves, &Curve::empty)) return "";

  double seconds = 0;
  for (const HistoryRow& row : history) seconds = std::max(seconds, row.at("seconds"));
  const TimeUnit unit = time_unit_for(seconds);
  const Plot plot{unit, Axis(0, seconds / unit.seconds), Axis(least, most)};
  std::string svg = grid_svg(plot, chart.unit);
  std::string legend;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    if (curves[i].empty()) continue;
    svg += curve_svg(plot, curves[i], chart.unit, i);
    legend += fmt::format(R"(<span class="series{}">{} <b>{}</b></span>)", i, chart.series[i].label,
                          format_figure(curves[i].back().value, chart.unit));
  }
  return fmt::format(
      R"(<figure><figcaption><h3>{0}</h3><p>{1}</p></figcaption><p class="legend">{2}</p>)"
      R"(<svg viewBox="0 0 {3} {4}" role="img" aria-label="{0} over time">{5}</svg></figure>)"
      "\n",
      chart.title, chart.caption, legend, kChartWidth, kChartHeight, svg);
}

}  // namespace boxilies
