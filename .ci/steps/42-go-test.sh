#!/usr/bin/env bash
# The helper for `go test`, from a module of a user's own.
source .ci/lib.sh

go_test -count=1 -tags e2e ./tools/internal/e2e/gotest
