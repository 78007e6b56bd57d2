# Creates conda-forge environments inside the checkout. Sourced by ./run, which sets $root.

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

# Waits until no other ./run holds the lock file $1, and holds it until the calling subshell ends.
hold_lock() {
  mkdir -p "$(dirname "$1")"
  exec 9>"$1"
  flock 9
}

# Downloads the pinned micromamba to $1.
fetch_micromamba() {
  local micromamba_release micromamba_sha256 url actual
  # shellcheck source=tools/micromamba.pin
  source "$root/tools/micromamba.pin"
  url=${CLOCKSMITH_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download}
  url=$url/$micromamba_release/micromamba-linux-64
  say "Fetching $url"
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$1.part" "$url"
  else
    wget --quiet --output-document "$1.part" "$url"
  fi || fail "cannot download $url with curl or wget. Check the network, or install micromamba, mamba or conda."
  actual=$(sha256sum <"$1.part" | cut -d' ' -f1)
  if [[ $actual != "$micromamba_sha256" ]]; then
    rm "$1.part"
    fail "$url has the checksum $actual, but must have $micromamba_sha256. Try again, or install micromamba."
  fi
  chmod +x "$1.part"
  mv "$1.part" "$1"
}

# Runs the package manager that is present, or else a fetched micromamba, to create $2 from the file $1.
# The three read the channels of such a file differently, so they are given only its packages.
create_environment() {
  local manager packages options=()
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- \([^ ]*\).*/\1/p' "$1")
  if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
    manager=$root/.env/micromamba
    options=(--root-prefix "$root/.env/packages")
    [[ -x $manager ]] || fetch_micromamba "$manager"
  fi
  "$manager" create --yes --quiet --override-channels --channel conda-forge "${options[@]}" --prefix "$2" "${packages[@]}"
}

# Makes the environment $2 match the file $1, edited by the sed script $3 if there is one.
ensure_environment() (
  wanted=$(sed -e '/^ *#/d' -e "${3-}" "$1" && echo "# for $2")
  is_current() { [[ -f $1/created-from.yml && $(<"$1/created-from.yml") == "$wanted" ]]; }
  is_current "$2" && return
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "clocksmith supports Linux on x86-64, but this is $(uname -sm)."
  hold_lock "$2.lock"
  is_current "$2" && return
  say "Creating the environment in $2. This happens once, and takes a few minutes."
  rm -rf "$2" "$root"/build/{"${2##*/}",bundle,tidy}
  printf '%s\n' "$wanted" >"$2.yml"
  create_environment "$2.yml" "$2" >&2 </dev/null || fail "cannot create $2. See the messages above."
  mv "$2.yml" "$2/created-from.yml"
)

# Makes $1 a virtual environment with the pip requirements $2. Further arguments go to `python -m venv`.
ensure_venv() (
  hold_lock "$1.lock"
  [[ -f $1/requirements.txt && $(<"$1/requirements.txt") == "$2" ]] && return
  say "Installing Python packages in $1."
  "$prefix/bin/python" -m venv --clear "${@:3}" "$1"
  printf '%s\n' "$2" >"$1/wanted.txt"
  "$1/bin/python" -m pip install --quiet --no-compile --requirement "$1/wanted.txt" >&2 || fail "pip failed."
  mv "$1/wanted.txt" "$1/requirements.txt"
)

# Runs Python with the packages of the tests and benchmarks. With CUDA, their PyTorch is the wheel.
reference_python() {
  local requirements
  requirements=$(<"$root/tests/requirements.txt")
  [[ $backend == cpu ]] || requirements+=$'\n'$(<"$root/tools/bundle-requirements.txt")$'\n'torchvision
  ensure_venv "$prefix/venv" "$requirements" --system-site-packages
  CLOCKSMITH_BUILD=$build PYTHONPATH=$root exec "$prefix/venv/bin/python" "$@"
}

# Prints cpu or cuda: CLOCKSMITH_BACKEND if that is set, and otherwise cuda where an NVIDIA driver can run it.
choose_backend() {
  local driver
  case ${CLOCKSMITH_BACKEND:-auto} in
    cpu | cuda) echo "$CLOCKSMITH_BACKEND" ;;
    auto)
      driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | head -n 1 || true)
      if [[ ! $driver =~ ^[0-9]+[.] ]]; then
        echo cpu
      elif ((${driver%%.*} < 580)); then
        say "warning: the NVIDIA driver is $driver, but CUDA 13 needs 580 or later, so this runs on the CPU."
        echo cpu
      else
        echo cuda
      fi
      ;;
    *)
      say "error: CLOCKSMITH_BACKEND is \"$CLOCKSMITH_BACKEND\", but must be auto, cpu or cuda. Correct it."
      exit 2
      ;;
  esac
}

# Makes $2 the environment for the backend $1. The override lets a login node with no GPU make a CUDA one.
ensure_backend() {
  if [[ $1 == cuda ]]; then
    CONDA_OVERRIDE_CUDA=13.0 ensure_environment "$root/environment.yml" "$2" '/libtorch=/s/cpu/cuda130/; /- pytorch=/d; /- torchvision=/d'
  else
    ensure_environment "$root/environment.yml" "$2"
  fi
}
