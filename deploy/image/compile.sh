# Compiles into NUMBA_CACHE_DIR every kernel that serving can need.
set -eu
filterd check "hello 你好" --sender 10086 --rules "$(dirname "$0")/every-condition.toml"
