#!/bin/sh
# Starts a bundle's program with the LibTorch, OpenMP and CUDA of the host's PyTorch.
set -eu
self=$(readlink -f "$0")
torch=${CLOCKSMITH_TORCH:-$(python3 -c 'import importlib.util as u; print(u.find_spec("torch").origin[:-12])' 2>/dev/null || true)}
if [ ! -f "$torch/lib/libtorch_cpu.so" ]; then
  echo "error: python3 has no PyTorch. Activate the environment that has torch 2.11, or set CLOCKSMITH_TORCH to its site-packages/torch folder." >&2
  exit 1
fi
# LibTorch's C++ interface changes from one minor version to the next.
if ! grep -q "__version__ = '2[.]11[.].*+cu13" "$torch/version.py"; then
  echo "error: this bundle needs torch 2.11 for CUDA 13, but $torch has $(grep '^__version__' "$torch/version.py"). Install torch==2.11.0, or build from source." >&2
  exit 1
fi
LD_LIBRARY_PATH=$torch/lib:$torch/../nvidia/cu13/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "${self%/*}/../libexec/${self##*/}" "$@"
