#include "cli/commands/commands.h"

int main(int argc, char** argv) {
  using namespace motord::cli;
  return static_cast<int>(run_command_line(argc, argv, [](Command& root) {
    add_status_commands(root);
    add_drive_commands(root);
    add_run_command(root);
    add_reserve_command(root);
    add_tuning_commands(root);
    add_config_command(root);
    add_log_command(root);
    add_runs_and_events_commands(root);
    add_simulate_command(root);
    add_compare_command(root);
    add_access_commands(root);
    add_identify_command(root);
    add_analyze_command(root);
    add_train_command(root);
    add_check_command(root);
  }));
}
