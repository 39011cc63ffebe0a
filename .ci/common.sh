# What the scripts in this folder share. Run .ci/tools before any other.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CARGO_TARGET_DIR=$PWD/target
# Neither pays in a build that is made once.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
venv=$PWD/target/ci/venv
# What .ci/package leaves: the command as cargo installs it, and the wheel.
installed=$PWD/target/ci/installed
wheels=$PWD/target/ci/wheels
# What .ci/platforms leaves: a trial release, unpacked too, and a way to run its command for aarch64.
trial=$PWD/target/ci/trial
emulated=$PWD/target/ci/tiersort-under-qemu

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# Lints for a target without compiling the C libraries, which a lint does not link.
clippy_for() {
  local target=$1 library without_c=()
  shift
  for library in zstd libdeflate lzma; do
    without_c+=(--config "target.$target.$library.rustc-link-lib=[]")
  done
  cargo clippy --target "$target" "${without_c[@]}" "$@" -- -D warnings
}

# Holds a binary to the sample files of both tasks.
check_samples() {
  local task input
  for task in invite class; do
    for input in testdata/"$task"/sample-*.in; do
      "$1" "$task" "$input" | cmp - "${input%.in}.out"
    done
  done
}
