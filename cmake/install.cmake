include(CMakePackageConfigHelpers)

set(CLOCKSMITH_VENDOR_FROM "" CACHE PATH
    "An environment whose shared libraries are installed too, so that the installation can outlive it")
option(CLOCKSMITH_BUNDLE "Install for a host that supplies LibTorch through PyTorch's wheel" OFF)

set(public_folders core image render augment datasets analysis)
list(TRANSFORM public_folders PREPEND clocksmith_ OUTPUT_VARIABLE public_targets)
install(TARGETS ${public_targets} EXPORT clocksmith LIBRARY DESTINATION lib)
install(TARGETS clocksmith_cli LIBRARY DESTINATION lib)
if(CLOCKSMITH_WITH_TORCH)
  install(TARGETS clocksmith_models clocksmith_inference clocksmith_train clocksmith_experiments
          clocksmith_torch_commands
          LIBRARY DESTINATION lib)
endif()

install(DIRECTORY presets weights experiments/studies analysis/report/templates datasets/exchange/export/llamafactory
                  ${share}/fonts ${share}/plplot
        DESTINATION share/clocksmith)
install(DIRECTORY docs DESTINATION share/doc/clocksmith)
install(FILES README.md DESTINATION share/doc/clocksmith)

if(CLOCKSMITH_BUNDLE)
  # Each program is started by a script that first finds the host's PyTorch.
  foreach(program clocksmith probe read_speed trace)
    install(TARGETS ${program} RUNTIME DESTINATION libexec)
    install(PROGRAMS tools/launcher.sh DESTINATION bin RENAME ${program})
  endforeach()
  install(DIRECTORY bench DESTINATION . USE_SOURCE_PERMISSIONS FILES_MATCHING
          PATTERN "*.py" PATTERN gpu-check PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY tests/reference DESTINATION tests FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
  install(FILES tests/__init__.py DESTINATION tests)
else()
  install(TARGETS clocksmith RUNTIME DESTINATION bin)
  install(DIRECTORY ${public_folders} DESTINATION include/clocksmith FILES_MATCHING
          PATTERN "*.hpp" PATTERN templates EXCLUDE PATTERN llamafactory EXCLUDE)
  install(EXPORT clocksmith NAMESPACE clocksmith:: FILE clocksmith-targets.cmake DESTINATION lib/cmake/clocksmith)
  write_basic_package_version_file(clocksmith-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES cmake/clocksmith-config.cmake ${PROJECT_BINARY_DIR}/clocksmith-config-version.cmake
          DESTINATION lib/cmake/clocksmith)
endif()

if(CLOCKSMITH_VENDOR_FROM)
  find_program(PATCHELF patchelf HINTS ${CLOCKSMITH_VENDOR_FROM}/bin REQUIRED)
  configure_file(cmake/vendor.cmake.in vendor.cmake @ONLY)
  install(SCRIPT ${PROJECT_BINARY_DIR}/vendor.cmake)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_COMPRESSION_LEVEL 1)  # the archive is mostly LibTorch and MKL, which take minutes at higher levels
include(CPack)
