# ./run test [PYTEST ARGUMENTS]: the C++ tests, and then the tests of the program as users call it.
build_targets clocksmith_tests probe trace
cd "$root" || exit
[[ $# -gt 0 ]] || ctest --test-dir "$build" --output-on-failure
reference_python -m pytest "$@"
