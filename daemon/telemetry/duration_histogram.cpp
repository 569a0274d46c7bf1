#include "daemon/telemetry/duration_histogram.h"

#include <algorithm>
#include <boost/histogram/axis/regular.hpp>
#include <boost/histogram/histogram.hpp>
#include <boost/histogram/make_histogram.hpp>
#include <cmath>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

namespace motord {
namespace {

constexpr double kShortestUs = 0.1;
constexpr int kBinsPerDecade = 200;

auto make_duration_bins() {
  namespace histogram = boost::histogram;
  using Axis = histogram::axis::regular<double, histogram::axis::transform::log>;
  return histogram::make_histogram_with(std::vector<std::uint64_t>(),
                                        Axis(7 * kBinsPerDecade, kShortestUs, 1e6));
}

}  // namespace

struct DurationHistogram::Bins {
  decltype(make_duration_bins()) counts = make_duration_bins();
};

DurationHistogram::DurationHistogram() : bins_(std::make_unique<Bins>()) {}
DurationHistogram::~DurationHistogram() = default;

void DurationHistogram::add(double duration_us) {
  // The nudge keeps a duration such as 10 us out of the bin below, in spite of rounding.
  bins_->counts(std::max(duration_us, kShortestUs) * (1 + 1e-12));
  ++count_;
  max_us_ = std::max(max_us_, duration_us);
}

double DurationHistogram::quantile_us(double share) const {
  const auto& axis = bins_->counts.axis();
  double below = 0;
  for (int bin = 0; bin < axis.size(); ++bin) {
    below += static_cast<double>(bins_->counts.at(bin));
    if (below >= share * count_) return std::min(axis.value(bin + 0.5), max_us_);
  }
  return max_us_;
}

Json DurationHistogram::summary() const {
  const auto rounded = [](double us) { return std::round(us * 100) / 100; };
  return {{"median", rounded(quantile_us(0.5))},
          {"p99", rounded(quantile_us(0.99))},
          {"p999", rounded(quantile_us(0.999))},
          {"max", rounded(max_us_)}};
}

Json DurationHistogram::coarse_bins() const {
  constexpr int kMerged = kBinsPerDecade / 10;
  const int overflow = bins_->counts.axis().size();
  std::map<int, std::uint64_t> counts;
  for (int bin = 0; bin <= overflow; ++bin) {
    if (const std::uint64_t count = bins_->counts.at(bin)) counts[bin / kMerged] += count;
  }
  Json bins = Json::array();
  if (counts.empty()) return bins;
  const auto edge_us = [](int bin) {
    return std::round(kShortestUs * std::pow(10, bin / 10.0) * 1e4) / 1e4;
  };
  for (int bin = counts.begin()->first; bin <= counts.rbegin()->first; ++bin) {
    const double longest_us = bin == overflow / kMerged ? std::ceil(max_us_) : 0;
    bins.push_back({edge_us(bin), std::max(edge_us(bin + 1), longest_us), counts[bin]});
  }
  return bins;
}

}  // namespace motord
