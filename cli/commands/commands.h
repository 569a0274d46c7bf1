#pragma once

#include "cli/command_line.h"

namespace motord::cli {

void add_status_commands(Command& root);
void add_drive_commands(Command& root);
void add_reserve_command(Command& root);
void add_run_command(Command& root);
void add_tuning_commands(Command& root);
void add_compare_command(Command& root);
void add_identify_command(Command& root);
void add_analyze_command(Command& root);
void add_train_command(Command& root);
void add_config_command(Command& root);
void add_log_command(Command& root);
void add_runs_and_events_commands(Command& root);
void add_simulate_command(Command& root);
void add_access_commands(Command& root);
void add_check_command(Command& root);

}  // namespace motord::cli
