#include "train/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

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
// That report.css has.
constexpr std::size_t kSeriesStyles = 8;

struct CurvePoint {
  double x = 0;  // Seconds, or games.
  double value = 0;
  double low = 0;
  double high = 0;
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
  std::optional<TimeUnit> unit;  // Absent if it is by games.
  Axis across;
  Axis values;

  double scale() const { return unit ? unit->seconds : 1; }
  double x(double at) const { return across.place(at / scale(), kPlotLeft, kPlotRight); }
  std::string tick_text(double tick) const {
    return unit ? fmt::format("{:g} {}", tick, unit->name) : format_figure(tick, Unit::kCount);
  }
  std::string point_text(double at) const {
    return unit ? format_duration(at) : format_figure(at, Unit::kCount) + " games";
  }
  double y(double value) const { return values.place(value, kPlotBottom, kPlotTop); }
};

// A long run's neighbouring rows are averaged, so the page stays small.
Curve curve_of(const History& history, const std::string& key, const char* across,
               bool skips_untrained) {
  Curve all;
  for (const HistoryRow& row : history) {
    if (!row.contains(key) || !row.contains(across)) continue;
    const bool is_start = row.contains(key + "_low") && is_untrained(row);
    if (is_start && skips_untrained) continue;
    const Estimate figure = estimate_in(row, key);
    all.push_back({is_start ? 0 : row.at(across), figure.value, figure.low, figure.high});
  }
  Curve curve(std::min(all.size(), kMostPoints));
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const std::size_t from = i * all.size() / curve.size();
    const std::size_t to = (i + 1) * all.size() / curve.size();
    for (std::size_t j = from; j < to; ++j) {
      for (const auto field :
           {&CurvePoint::x, &CurvePoint::value, &CurvePoint::low, &CurvePoint::high}) {
        curve[i].*field += all[j].*field / static_cast<double>(to - from);
      }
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
  for (int i = 0; i <= plot.across.steps(); ++i) {
    const double tick = plot.across.tick(i);
    svg += fmt::format(R"(<text class="x" x="{:.1f}" y="{}">{}</text>)",
                       plot.x(tick * plot.scale()), kPlotBottom + 20, plot.tick_text(tick));
  }
  return svg;
}

std::string band_svg(const Plot& plot, const Curve& curve) {
  std::string upper;
  std::string lower;
  for (const CurvePoint& sample : curve) {
    if (sample.low == sample.high) continue;
    upper += fmt::format("{:.1f},{:.1f} ", plot.x(sample.x), plot.y(sample.high));
    lower.insert(0, fmt::format("{:.1f},{:.1f} ", plot.x(sample.x), plot.y(sample.low)));
  }
  return upper.empty() ? "" : fmt::format(R"(<polygon points="{}{}"/>)", upper, lower);
}

std::string curve_svg(const Plot& plot, const Curve& curve, Unit unit, std::size_t series) {
  std::string points;
  std::string dots;
  for (const CurvePoint& sample : curve) {
    const double x = plot.x(sample.x);
    const double y = plot.y(sample.value);
    points += fmt::format("{:.1f},{:.1f} ", x, y);
    if (curve.size() > kMostDots) continue;
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{} at {}</title></circle>)",
                        x, y, format_figure(sample.value, unit), plot.point_text(sample.x));
  }
  return fmt::format(R"(<g class="series{}">{}<polyline points="{}"/>{}</g>)", series,
                     band_svg(plot, curve), points, dots);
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
  const char* const across = chart.by_games ? "games" : "seconds";
  std::vector<Curve> curves;
  double least = chart.from_zero ? 0 : std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::lowest();
  for (const ChartSeries& series : chart.series) {
    for (const CurvePoint& sample :
         curves.emplace_back(curve_of(history, series.key, across, chart.skips_untrained))) {
      least = std::min({least, sample.value, sample.low});
      most = std::max({most, sample.value, sample.high});
    }
  }
  if (std::ranges::all_of(curves, &Curve::empty)) return "";

  double end = 0;
  for (const HistoryRow& row : history) {
    if (row.contains(across)) end = std::max(end, row.at(across));
  }
  const TimeUnit unit = time_unit_for(end);
  const Plot plot = chart.by_games ? Plot{std::nullopt, Axis(0, end), Axis(least, most)}
                                   : Plot{unit, Axis(0, end / unit.seconds), Axis(least, most)};
  std::string svg = grid_svg(plot, chart.unit);
  std::string legend;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    if (curves[i].empty()) continue;
    svg += curve_svg(plot, curves[i], chart.unit, i % kSeriesStyles);
    legend += fmt::format(R"(<span class="series{}">{} <b>{}</b></span>)", i % kSeriesStyles,
                          chart.series[i].label, format_figure(curves[i].back().value, chart.unit));
  }
  return fmt::format(
      R"(<figure><figcaption><h3>{0}</h3><p>{1}</p></figcaption><p class="legend">{2}</p>)"
      R"(<svg viewBox="0 0 {3} {4}" role="img" aria-label="{0} over {6}">{5}</svg></figure>)"
      "\n",
      chart.title, chart.caption, legend, kChartWidth, kChartHeight, svg,
      chart.by_games ? "games" : "time");
}

}  // namespace boxilies
