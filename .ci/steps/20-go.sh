#!/usr/bin/env bash
# The README's first command, and the scripts that may have been skipped under Bazel,
# whose short PATH can lack a program that they need.
source .ci/lib.sh
need_conda ruby=4.0.6 uv=0.12.21
command -v cc >/dev/null || need_apt gcc libc6-dev

check "icecore check fixtures" as_tester go run ./tools/cmd/icecore check fixtures

scripts=$(grep -lF '[!exec:' tools/cmd/icecore/testdata/*.txtar | xargs basename -s .txtar | paste -sd '|')
go_test -count=1 ./tools/cmd/icecore -run "TestScripts/^($scripts)\$"
