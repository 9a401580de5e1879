#!/usr/bin/env bash
# What docs/safety.md promises: kills, full disks, Ctrl-C, limits and strangers'
# manifests. The full disks need root, and are skipped without it.
source .ci/lib.sh

# Many of the tests mostly wait: record and baseline generate pause between two runs.
go_test -count=1 -parallel 10 -tags e2e ./tools/internal/e2e/faults
