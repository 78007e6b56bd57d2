# ./run bench [OPTIONS]: times clocksmith beside its peers.
build_targets clocksmith read_speed
ensure_venv "$prefix/venv" "$root/tests/requirements.txt" --system-site-packages
PYTHONPATH=$root exec "$prefix/venv/bin/python" -m bench.speed --bin "$build/bin" "$@"
