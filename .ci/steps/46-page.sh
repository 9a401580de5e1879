#!/usr/bin/env bash
# The HTML report in headless Chromium. With SCREENSHOTS set to a folder, the tests
# leave pictures of each page there.
source .ci/lib.sh
need_apt chromium fonts-dejavu-core

go_test -count=1 -tags e2e ./tools/internal/e2e/page
