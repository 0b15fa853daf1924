#include "report.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "worker.h"

namespace cuforge {
namespace {

constexpr unsigned kMostLoggedErrors = 10000;

struct Log {
  std::mutex mutex;
  std::FILE* file = nullptr;
  std::set<std::string> reported;
  unsigned errors = 0;
};

std::FILE* open_log() {
  const char* name = std::getenv("CUDA_LOG_FILE");
  if (!name || !*name) return nullptr;
  if (std::string(name) == "stdout") return stdout;
  if (std::string(name) == "stderr") return stderr;
#ifdef _WIN32
  return _wfopen(_wgetenv(L"CUDA_LOG_FILE"), L"ab");  // the name may be outside the code page
#else
  return std::fopen(name, "ab");
#endif
}

Log& the_log() {
  static Log* const instance = new Log{{}, open_log(), {}};
  return *instance;
}

std::string place(Site site, const char* kernel) {
  return "\"file\": " + json_text(site.file) +
         ", \"line\": " + (site.file ? std::to_string(site.line) : "null") +
         ", \"kernel\": " + json_text(kernel);
}

void write(std::FILE* file, const std::string& text) {
  std::fputs(text.c_str(), file);
  std::fflush(file);
}

}  // namespace

std::string json_text(const char* text) {
  if (!text) return "null";
  std::string result = "\"";
  for (; *text; ++text) {
    if (*text == '"' || *text == '\\') result += '\\';
    result += static_cast<unsigned char>(*text) < ' ' ? ' ' : *text;
  }
  return result + '"';
}

const char* running_kernel() { return flags.in_kernel ? this_worker->grid->kernel->name : nullptr; }

void log_api_error(int code, const char* error_name, const char* call, const std::string& detail,
                   Site site, const char* kernel) {
  Log& log = the_log();
  const std::lock_guard<std::mutex> lock(log.mutex);
  if (!log.file || ++log.errors > kMostLoggedErrors) return;
  std::string text;
  if (site.file || kernel) text += "[CUFORGE][AT] {" + place(site, kernel) + "}\n";
  if (!detail.empty()) text += "[CUDA][E] " + detail + "\n";
  write(log.file, text + "[CUDA][E] Returning " + std::to_string(code) + " (" + error_name +
                      ") from " + call + "\n");
}

void report(const Report& finding) {
  Log& log = the_log();
  const std::lock_guard<std::mutex> lock(log.mutex);
  const std::string origin = finding.site.file ? place(finding.site, nullptr) : finding.message;
  if (!log.reported.insert(finding.id + origin + finding.severity).second) return;
  if (log.file) {
    std::string callers;
    for (const std::string& each : finding.callers)
      callers += (callers.empty() ? "" : ", ") + json_text(each.c_str());
    write(log.file, "[CUFORGE][F] {\"id\": " + json_text(finding.id) +
                        ", \"severity\": " + json_text(finding.severity) +
                        ", \"message\": " + json_text(finding.message.c_str()) +
                        ", \"fix\": " + json_text(finding.fix.c_str()) + ", \"callers\": [" +
                        callers + "], " + place(finding.site, finding.kernel) + "}\n");
    return;
  }
  std::string text = std::string(finding.severity) + "[" + finding.id + "]: " + finding.message;
  if (finding.site.file) {
    text += std::string("\n  --> ") + finding.site.file + ":" + std::to_string(finding.site.line);
  }
  write(stderr, text + "\n");
}

void report_and_exit(const Report& finding) {
  static std::mutex only_the_first;
  only_the_first.lock();
  report(finding);
  flush_device_output();
  std::fflush(nullptr);
  std::_Exit(1);  // other workers still run, so no destructor may
}

void unsupported(const char* feature, Site site) {
  report_and_exit({"cpu-unsupported", "error",
                   std::string("the CPU device does not support ") + feature,
                   "Run the program on a GPU.", site, running_kernel()});
}

void may_differ(const char* message, const char* fix, Site site) {
  // A hot loop must not take the lock each time. The message counts, as a site may be empty.
  static __thread Site last{};
  static __thread const char* last_message;
  if (last_message == message && last.file == site.file && last.line == site.line) return;
  last = site;
  last_message = message;
  report({"cpu-result-may-differ", "warning", message, fix, site, running_kernel()});
}

void warn_of_own_lane(Site site) {
  may_differ("a thread calls a warp function with a mask that leaves out its own lane",
             "Name every lane that takes part: 0xffffffff for a whole warp.", site);
}

}  // namespace cuforge
