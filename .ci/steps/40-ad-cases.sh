#!/usr/bin/env bash
# The .ad decoder against its corpus and its manual page and, where the outside
# data is present, against the results of agent-device itself.
source .ci/lib.sh

# The tests build the program, which the cache of test results cannot see.
go_test -count=1 -tags e2e ./tools/internal/e2e/adcases
