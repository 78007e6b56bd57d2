# ./run install DIR: installs clocksmith and every library that it needs, so that the checkout can go.
if [[ $# -ne 1 ]]; then
  say "error: install needs one folder, as in ./run install ~/.local."
  exit 2
fi
build_targets clocksmith
cmake --install "$build" --prefix "$(realpath --canonicalize-missing "$1")" >/dev/null
echo "$1/bin/clocksmith"
