#pragma once

#include "analysis/results.hpp"

namespace clocksmith {

/// One HTML page that needs no other file.
std::string report_page(const Results& results);

/// Writes report.html from the results in `folder`. Returns the same tables and its path, for a terminal.
std::string write_report(const fs::path& folder);

}  // namespace clocksmith
