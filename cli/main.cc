#include <exception>

#include "cli/program.h"
#include "env/base/processor.h"

int main(int argc, char** argv) {
  namespace cli = boxilies::cli;
  if (const char* const fault = boxilies::processor_fault()) return cli::report_failure(fault);
  try {
    return cli::run_program({argv + 1, argv + argc}, std::nullopt);
  } catch (const std::exception& error) {
    return cli::report_failure(error.what());
  }
}
