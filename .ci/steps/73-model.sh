#!/usr/bin/env bash
# Random histories of commands, commits and tampering, from fixed seeds.
source .ci/lib.sh

go_test -count=1 -parallel 6 -tags e2e ./tools/internal/e2e/model
