#!/usr/bin/env bash
# icecore on real input: the documents of toml-test, with real releases of a
# decoder. The tests say that they are skipped where the outside data is absent.
source .ci/lib.sh

go_test -count=1 -tags e2e ./tools/internal/e2e/toml
