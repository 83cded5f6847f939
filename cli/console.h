#pragma once

#include <nlohmann/json.hpp>
#include <string>

// What the commands print.
namespace boxilies::cli {

using Json = nlohmann::ordered_json;

// Prints one line. Text that is not UTF-8 gets replacement characters.
void print_json(const Json& value);
// Throws std::runtime_error if anything could not be written to standard output.
void flush_output();

// The Notice of a command.
void print_note(const std::string& text);
// Tells standard error how long work is going, unless it was told in the last few seconds.
void report_progress(const std::string& text);
// A CancelCheck for work with nothing better to report: it says now and then that the work goes on.
void show_life();
// The share that is done, for show_life() to tell.
void note_share(double share);

// How the user started the program, for suggesting commands.
std::string program_name();

}  // namespace boxilies::cli
