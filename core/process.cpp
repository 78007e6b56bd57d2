#include "core/process.hpp"

#include <map>

#include <boost/asio/read.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/stdio.hpp>

namespace clocksmith {

ProcessResult run_program(const std::vector<std::string>& arguments, const ProcessOptions& options) try {
  namespace process = boost::process::v2;
  const std::string& name = arguments.front();
  const auto program =
      !name.contains('/') ? process::environment::find_executable(name) : process::filesystem::path(name);
  if (program.empty()) return {ProcessResult::not_found};

  std::map<std::string, std::string> environment;
  for (const auto& entry : process::environment::current())
    environment[entry.key().string()] = entry.value().string();
  for (const std::string& entry : options.environment)
    environment[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
  boost::asio::io_context context;
  boost::asio::readable_pipe output(context);
  process::process child(context, program, std::vector(arguments.begin() + 1, arguments.end()),
                         options.quiet ? process::process_stdio{.out = output, .err = nullptr}
                                       : process::process_stdio{.out = output},
                         process::process_environment(environment));
  ProcessResult result;
  boost::system::error_code end_of_output;
  boost::asio::read(output, boost::asio::dynamic_buffer(result.output), end_of_output);
  result.status = child.wait();
  return result;
} catch (const boost::system::system_error& error) {
  // So it is for a script whose interpreter is gone.
  if (error.code() != boost::system::errc::no_such_file_or_directory) throw;
  return {ProcessResult::not_found};
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace clocksmith
