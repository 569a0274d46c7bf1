#pragma once

#include <cstddef>
#include <span>

#include "api/json.h"
#include "cli/lab/identify/identify.h"
#include "cli/report/report_page.h"
#include "control/identification/emulator.h"
#include "control/identification/training.h"

namespace motord::cli {

// What fitting a recording and fitting a curve have in common.

// Throws api::BadInput for an option that is out of range.
control::TrainingOptions training_options(const IdentifyOptions& options);
control::NetworkKind network_kind(const IdentifyOptions& options);
// How many of the samples are not held out.
std::size_t fitted_count(const IdentifyOptions& options, std::size_t samples);

// Scores the predictions, and writes them out if asked.
void judge_predictions(const IdentifyOptions& options, std::span<const double> x,
                       std::span<const double> measured, std::span<const double> predicted,
                       const control::LearningCurve& curve, Json& result, ReportPage& report);

}  // namespace motord::cli
