#include "datasets/hub.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include <sys/wait.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace clocksmith {

fs::path hub_dataset(const std::string& name) {
  // The hub allows only these characters, and none of them means anything to a shell.
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789_.-/";
  if (lower(name).find_first_not_of(allowed) != std::string::npos || std::ranges::count(name, '/') != 1 ||
      name.find_first_of("-./") == 0 || name.ends_with('/')) {
    throw InputError(strf("the hub name is {}, but must be like hf:OWNER/NAME. Correct it.", quote(name)));
  }
  log_info(strf("Asking the hub's client for {}.", name));
  const std::string command = strf("hf download {} --repo-type dataset --quiet", name);
  std::FILE* pipe =
      popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): the name is checked above
  if (pipe == nullptr) throw std::runtime_error("cannot start the hub's client");
  std::array<char, 4096> line{};
  std::string last;
  while (std::fgets(line.data(), static_cast<int>(line.size()), pipe) != nullptr) last = trim(line.data());
  const int status = pclose(pipe);
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127) {
    throw InputError(
        "hf: names need the hub's client, `hf`, on the PATH. Install it with `pip install huggingface_hub`.");
  }
  if (status != 0 || !fs::is_directory(last)) {
    throw InputError(strf(
        "`{}` failed; see its message above. Check the name and the network, or log in with `hf auth login`.",
        command));
  }
  return last;
}

}  // namespace clocksmith
