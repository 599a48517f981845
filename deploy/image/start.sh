# numba will not read from a folder that it cannot write to, so it gets a copy of the kernels.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -R "$(dirname "$0")/kernels/." "$NUMBA_CACHE_DIR"
exec filterd "$@"
