clocksmith_library(analysis
  SOURCES arms.cpp audit.cpp comparisons.cpp findings.cpp intervals.cpp metrics.cpp plot.cpp report.cpp
          results.cpp scorecard.cpp study_charts.cpp study_tables.cpp summary.cpp table.cpp
  PUBLIC clocksmith::datasets
  PRIVATE Boost::headers HighFive::HighFive pantor::inja ${plplot_LINK_LIBRARIES})
target_include_directories(clocksmith_analysis SYSTEM PRIVATE ${plplot_INCLUDEDIR})
