#!/usr/bin/env bash
# Faults that are planted in the .rsbank codec, and that its corpus must catch.
source .ci/lib.sh

go_test -count=1 -tags e2e ./tools/internal/e2e/rsbank
