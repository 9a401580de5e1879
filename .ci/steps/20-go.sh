#!/usr/bin/env bash
# Plain `go test` in each module, and the README's first command.
source .ci/lib.sh

for module in "${MODULES[@]}"; do
  (cd "$module" && go_test ./...)
done
check "icecore check fixtures" go run ./tools/cmd/icecore check fixtures
