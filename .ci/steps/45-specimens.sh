#!/usr/bin/env bash
# What earlier versions stored, in fixtures/manifest: it has every key, and still passes.
source .ci/lib.sh

go_test -count=1 -tags e2e -run Specimens ./corpus/baseline ./tools/internal/e2e/specimens
