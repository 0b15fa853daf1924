// Tells cuforge what happened, through the file that CUDA_LOG_FILE names.
#pragma once

#include <string>
#include <vector>

#include "threads.h"

namespace cuforge {

// A JSON string, or null.
std::string json_text(const char* text);
// Its name; null in host code.
const char* running_kernel();

// Logs a failed call in the driver's own form, so that one reader serves both devices.
// `detail` may be empty.
void log_api_error(int code, const char* error_name, const char* call, const std::string& detail,
                   Site site = {}, const char* kernel = nullptr);

struct Report {
  const char* id;
  const char* severity;
  std::string message;
  std::string fix;
  Site site = {};
  const char* kernel = nullptr;
  std::vector<std::string> callers = {};  // in place of a site, as code_addresses.h spells them
};

// Once for each id and site, or each message if it has no site. Where the program runs without
// cuforge, it goes to stderr.
void report(const Report& finding);

// Reports, and ends the program with exit code 1.
[[noreturn]] void report_and_exit(const Report& finding);

void warn_of_own_lane(Site site);

}  // namespace cuforge
