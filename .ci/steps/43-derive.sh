#!/usr/bin/env bash
# `derive` on real formats, with their real programs.
source .ci/lib.sh

need_apt gzip pngcheck
go_test -count=1 -tags e2e ./tools/internal/e2e/gzip
