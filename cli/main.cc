#include <exception>

#include "cli/program.h"

int main(int argc, char** argv) {
  namespace cli = boxilies::cli;
  try {
    return cli::run_program({argv + 1, argv + argc}, std::nullopt);
  } catch (const std::exception& error) {
    return cli::report_failure(error.what());
  }
}
