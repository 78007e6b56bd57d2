# ./run test [PYTEST ARGUMENTS]: the C++ tests, and then the tests of the program as users call it.
build_targets clocksmith_tests trace
cd "$root" || exit
[[ $# -gt 0 ]] || ctest --test-dir "$build" --output-on-failure
ensure_venv "$prefix/venv" "$root/tests/requirements.txt" --system-site-packages
CLOCKSMITH_BUILD=$build exec "$prefix/venv/bin/python" -m pytest "$@"
