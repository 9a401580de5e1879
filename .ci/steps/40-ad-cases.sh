#!/usr/bin/env bash
# The .ad decoder against its corpus and its manual page and, where the outside
# data is present, against the results of agent-device itself.
source .ci/lib.sh

go_test -tags e2e ./tools/internal/e2e/adcases
