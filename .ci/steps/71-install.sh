#!/usr/bin/env bash
# Cuts a trial release, installs icecore in each documented way, and uses it
# without its source.
source .ci/lib.sh
need_apt perl unzip

go_test -count=1 -tags e2e ./tools/internal/e2e/install
