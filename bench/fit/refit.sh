#!/usr/bin/env bash
# Fits the models that are embedded in Porthole, and prints their scores on sites that they were not fitted on.
# usage: bench/fit/refit.sh DATA [content] [meanings] [ranker]     (default: all three, in that order)
set -euo pipefail
data=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
work=${XDG_CACHE_HOME:-$HOME/.cache}/porthole-bench/fit
mkdir -p "$work"
if [ -z "${PYTHON:-}" ]; then
  python3 -m venv "$work/venv"
  PYTHON=$work/venv/bin/python
  "$PYTHON" -m pip install --quiet -r fit/requirements.txt
fi
fit() { go run ./fit "$1" "$data" "$work"; }

for model in ${@:-content meanings ranker}; do
  case $model in
  content)
    fit lexicons
    for forest in first second; do
      fit $forest-samples
      "$PYTHON" fit/blocks.py "$work" $forest "$work/$forest.bin"
    done
    cp "$work"/{lexicon.txt,first.bin,second.bin} ../internal/content/
    fit judge-content
    fit judge-bylines
    ;;
  meanings)
    fit stems
    "$PYTHON" fit/meanings.py "$work" ../internal/rank/meanings.bin
    ;;
  ranker)
    fit line-samples
    "$PYTHON" fit/ranker.py "$work" ../internal/rank/ranker.bin
    fit judge-ranker
    ;;
  *) echo "there is no model $model" >&2 && exit 2 ;;
  esac
done
