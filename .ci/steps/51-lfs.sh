#!/usr/bin/env bash
# Fixtures and releases in Git LFS, with the real git-lfs.
source .ci/lib.sh

need_apt git-lfs
go_test -count=1 -tags e2e ./tools/internal/e2e/lfs
