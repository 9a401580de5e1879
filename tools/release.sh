#!/usr/bin/env bash
# Cuts a release and builds its archives; see docs/install.md. It pushes nothing.
set -euo pipefail

readonly prefix=github.com/icecore-dev/icecore
readonly modules=(decoder corpus verifier tools)
readonly all_targets=({linux,darwin,windows}/{amd64,arm64})

usage() {
  cat >&2 <<USAGE
usage: tools/release.sh tag VERSION
         Commits the release and tags it, once as VERSION and once for each Go module.
       tools/release.sh build VERSION [OS/ARCH...]
         Builds that tag's archives and their checksums, in dist/VERSION.
         The default is ${all_targets[*]}.
USAGE
  exit 2
}

fail() {
  echo "release.sh: $*" >&2
  exit 1
}

has_tag() { git show-ref --quiet --verify "refs/tags/$1"; }

# siblings MODULE prints the other modules of this repository that it requires.
siblings() {
  local sibling
  for sibling in "${modules[@]}"; do
    if grep -q "$prefix/$sibling v" "$1/go.mod"; then echo "$prefix/$sibling"; fi
  done
}

# tag makes two commits. The first sets the version, and is the tree that CI tests.
# The second drops the replaces, which `go install PACKAGE@VERSION` refuses. It
# serves only the go command, so it gets the modules' tags and joins no branch.
tag() {
  local name module sibling commit module_tags=("${modules[@]/%//$version}")
  [[ -z $(git status --porcelain) ]] || fail "the working tree has changes; commit or remove them"
  for name in "$version" "${module_tags[@]}"; do
    if has_tag "$name"; then fail "the tag $name exists, and a release is never cut twice; choose another version"; fi
  done
  git var GIT_COMMITTER_IDENT >/dev/null

  sed -i.old '/^module(/,/^)/s/^    version = .*/    version = "'"${version#v}"'",/' MODULE.bazel
  rm MODULE.bazel.old
  for module in "${modules[@]}"; do
    for sibling in $(siblings "$module"); do go mod edit -require="$sibling@$version" "$module/go.mod"; done
  done
  git commit --quiet --all --allow-empty --message "Release $version"

  for module in "${modules[@]}"; do
    for sibling in $(siblings "$module"); do go mod edit -dropreplace="$sibling" "$module/go.mod"; done
  done
  git add --update
  commit=$(git commit-tree -p HEAD -m "Release the Go modules at $version" "$(git write-tree)")
  git reset --quiet --hard

  git tag --annotate --message "icecore $version" "$version"
  for name in "${module_tags[@]}"; do git tag --annotate --message "icecore $version" "$name" "$commit"; done
  echo "Tagged $version. To publish it: git push --atomic origin HEAD $version ${module_tags[*]}"
}

# build takes every byte from the tag, and none from the working tree. With one
# version of Go and of git, the same tag always gives the same archives.
build() {
  local target targets=("${@:-${all_targets[@]}}") out=$PWD/dist/$version source=icecore-${version#v}
  has_tag "$version" || fail "there is no tag $version; cut it with: tools/release.sh tag $version"
  [[ $(git describe --match 'v[0-9]*' "$version^{commit}") == "$version" ]] ||
    fail "git does not describe the tag's commit as $version, so the program would give another version; cut releases with: tools/release.sh tag"
  for target in "${targets[@]}"; do
    [[ " ${all_targets[*]} " == *" $target "* ]] || fail "\"$target\" is none of the targets: ${all_targets[*]}"
  done
  [[ ! -e $out ]] || fail "$out exists; remove it first"

  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir "$work/out"
  archive --prefix="$source/" --output="$work/out/$source.tar.gz" "refs/tags/$version"
  tar -xzf "$work/out/$source.tar.gz" -C "$work"
  for target in "${targets[@]}"; do
    echo "building $target"
    package "$work/$source" "${target%/*}" "${target#*/}"
  done
  (cd "$work/out" && shasum --algorithm 256 -- *) >"$work/SHA256SUMS"
  mv "$work/SHA256SUMS" "$work/out"
  mkdir -p dist
  mv "$work/out" "$out"
  cat "$out/SHA256SUMS"
}

# Git packs all the archives: it gives each file the commit's time and no owner.
archive() { TZ=UTC git -c tar.umask=022 -c core.autocrlf=false archive "$@"; }

# package SOURCE OS ARCH builds one platform's archive.
package() {
  local source=$1 program=icecore format=tar.gz name=icecore-${version#v}-$2-$3
  if [[ $2 == windows ]]; then program=icecore.exe format=zip; fi
  GOOS=$2 GOARCH=$3 GOAMD64=v1 GOARM64=v8.0 CGO_ENABLED=0 GOFLAGS=-mod=readonly GOWORK=$source/go.work \
    go -C "$source" build -trimpath -buildvcs=false -ldflags='-s -w' -o "$work/$program" ./tools/cmd/icecore
  archive --prefix="$name/" --add-file="$work/$program" --output="$work/out/$name.$format" "refs/tags/$version" LICENSE
}

(($# >= 2)) || usage
command=$1 version=$2
shift 2
# From v2 on, Go wants the major version in each module's path.
number='(0|[1-9][0-9]*)'
[[ $version =~ ^v[01]\.$number\.$number(-(alpha|beta|rc)\.$number)?$ ]] ||
  fail "\"$version\" is no version such as v0.3.0 or v1.0.0-rc.1"
cd "$(dirname "${BASH_SOURCE[0]}")/.."
case $command/$# in
tag/0) tag ;;
build/*) build "$@" ;;
*) usage ;;
esac
