#pragma once

#include <optional>

#include "api/json.h"
#include "cli/lab/bench_model.h"
#include "cli/report/report_page.h"
#include "control/analysis/frequency_response.h"

namespace motord::cli {

// Describes the motor, its controllers' loops at `rpm` and a measured response, in `result` and as
// a page.
ReportPage analyze_bench(const BenchModel& bench, double rpm,
                         const std::optional<control::Bode>& measured, Json& result);

}  // namespace motord::cli
