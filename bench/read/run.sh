#!/bin/sh
# Prints Porthole's reading benchmarks beside its peers'. Needs Go, Node and Python 3.12.
#
#   run.sh DATA [--table text|tokens|speed] [--most N] [--redo]
#
# PYTHON names the interpreter, and BENCH_CACHE the folder that the peers are installed in.
set -eu

data=$(cd "${1:?usage: run.sh DATA [--table text|tokens|speed] [--most N] [--redo]}" && pwd)
shift
here=$(cd "$(dirname "$0")" && pwd)
cache=${BENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/porthole-bench}/read
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

if ! cmp -s "$here/requirements.txt" "$cache/requirements.txt"; then
	"${PYTHON:-python3.12}" -m venv "$cache/venv"
	"$cache/venv/bin/pip" install --quiet --disable-pip-version-check -r "$here/requirements.txt" >&2
	cp "$here/requirements.txt" "$cache"
fi

# Before Node 22, npm leaves mdream's native engine out unless it is named.
platform=$(node -p 'process.platform + "-" + process.arch + (process.platform == "linux" ? "-gnu" : "")')
packages="mdream@1.7.2 @mdream/rust-$platform@1.7.2 gpt-tokenizer@4.1.2"
if [ "$packages" != "$(cat "$cache/npm.txt" 2>/dev/null)" ]; then
	# shellcheck disable=SC2086
	npm install --prefix "$cache" --ignore-scripts --no-audit --no-fund --no-update-notifier $packages >&2
	echo "$packages" >"$cache/npm.txt"
fi

cd "$here/.."
export PYTHONWARNINGS=ignore
CGO_ENABLED=0 exec go run ./read --data "$data" --cache "$cache" "$@"
