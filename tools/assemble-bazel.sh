# shellcheck shell=bash
# The "packages" way of tools/bazel, for a Debian machine that reaches package
# mirrors but not the Bazel Central Registry. It lays out every module that
# MODULE.bazel resolves to in a cache, and overrides each with its folder.

# These equal the versions in MODULE.bazel and tools/go.mod.
rules_go_version=v0.63.0
gazelle_version=v0.53.0

# MODULE:PACKAGE:FOLDER, from Debian's unstable suite: the stable ones are too old.
debian_modules=(
  bazel_features:bazel-features:tools/features
  bazel_skylib:bazel-skylib:tools/skylib
  platforms:bazel-platforms:tools/platforms
  rules_cc:bazel-rules-cc:rules/cc
  rules_license:bazel-rules-license:rules/license
  rules_proto:bazel-rules-proto:rules/proto
  rules_shell:bazel-rules-shell:rules/shell
)

# Other modules name these, but a pure Go build loads nothing from them.
empty_modules=(apple_support buildozer protobuf rules_java rules_python zlib)

fail() {
  echo "tools/bazel: $*; ICECORE_BAZEL=bazelisk takes Bazel and its modules from their usual homes" >&2
  exit 2
}

# copy_go_module PATH@VERSION DIR
copy_go_module() {
  local source
  source=$(cd / && export GOWORK=off GOFLAGS= && go mod download "$1" && go list -m -f '{{.Dir}}' "$1") ||
    fail "cannot download $1"
  cp -R "$source" "$2"
  chmod -R u+w "$2"
  # A module's zip file keeps no modes.
  find "$2" \( -name '*.sh' -o -name '*.bash' -o -name '*.bash.in' \) -exec chmod +x {} +
}

# add_go_modules DIR
add_go_modules() {
  local v2=github.com/bazel-contrib/bazel-gazelle/v2
  copy_go_module "github.com/bazelbuild/rules_go@$rules_go_version" "$1/rules_go"
  copy_go_module "github.com/bazelbuild/bazel-gazelle@$gazelle_version" "$1/gazelle"
  # Gazelle's repository holds a second Go module, which the first one's zip file leaves out.
  copy_go_module "$v2@$(awk -v path=$v2 '$1 == path { print $2 }' "$1/gazelle/go.mod")" "$1/gazelle/v2"
  touch "$1/gazelle/v2/go.sum"
}

# add_debian_modules DIR SCRATCH uses the machine's own mirror with private apt
# state, so the system's package lists stay as they are.
add_debian_modules() {
  local scratch=$2 codename mirror spec module package folder
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # the format is apt's
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" 'Component: main' | sed -n 1p)
  [[ -n $mirror ]] || fail "apt names no mirror for Debian \"$codename\""
  mkdir -p "$scratch/lists/partial" "$scratch/cache"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$scratch/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$scratch/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update || fail "cannot read the package list of Debian's unstable suite"
  for spec in "${debian_modules[@]}"; do
    IFS=: read -r module package folder <<<"$spec"
    (cd "$scratch" && "${apt[@]}" download "$package") || fail "cannot download Debian's $package"
    dpkg-deb -x "$scratch/${package}_"*.deb "$scratch/root"
    folder=usr/share/bazel/$folder
    grep -qs "name = \"$module\"" "$scratch/root/$folder/MODULE.bazel" ||
      fail "Debian's $package no longer has the module $module in /$folder"
    cp -R "$scratch/root/$folder" "$1/$module"
  done
}

# add_empty_module DIR NAME
add_empty_module() {
  mkdir "$1/$2"
  echo "module(name = \"$2\")" >"$1/$2/MODULE.bazel"
  touch "$1/$2/BUILD.bazel"
}

# add_package_metadata DIR stands in for a module that no mirror has. It only
# attaches licence data to targets, which nothing here reads.
add_package_metadata() {
  local dir=$1/package_metadata
  add_empty_module "$1" package_metadata
  mkdir "$dir/rules" "$dir/providers"
  touch "$dir/rules/BUILD.bazel" "$dir/providers/BUILD.bazel"
  echo 'PackageMetadataInfo = provider(fields = ["metadata"])' >"$dir/providers/package_metadata_info.bzl"
  cat >"$dir/rules/package_metadata.bzl" <<'STARLARK'
def package_metadata(name, visibility = None, **_kwargs):
    native.filegroup(name = name, visibility = visibility, applicable_licenses = [])
STARLARK
}

# assemble_modules DIR writes DIR/bazelrc last, so that file marks a whole set.
assemble_modules() {
  local dir=$1 module
  rm -rf "$dir"
  mkdir -p "$dir/modules" "$dir/registry"
  add_go_modules "$dir/modules"
  add_debian_modules "$dir/modules" "$dir/apt"
  rm -rf "$dir/apt"
  for module in "${empty_modules[@]}"; do add_empty_module "$dir/modules" "$module"; done
  add_package_metadata "$dir/modules"
  echo 'block *' >"$dir/downloader.cfg"
  {
    echo "common '--registry=file://${dir// /%20}/registry' --lockfile_mode=off --noenable_workspace"
    echo "common '--experimental_downloader_config=$dir/downloader.cfg'"
    for module in "$dir"/modules/*; do echo "common '--override_module=${module##*/}=$module'"; done
  } >"$dir/bazelrc.new"
  mv "$dir/bazelrc.new" "$dir/bazelrc"
}

# exec_assembled_bazel CACHE VERSION ARGUMENT...
exec_assembled_bazel() {
  local cache=$1 version=$2
  shift 2
  local prefix=$cache/bazel-$version modules
  # The recipe's digest names its result, so a change here assembles afresh.
  modules=$cache/bazel-modules-$(sha256sum <"${BASH_SOURCE[0]}" | cut -c 1-12)
  if [[ ! -e $prefix/.installed || ! -e $modules/bazelrc ]]; then
    mkdir -p "$cache"
    (
      flock 9
      if [[ ! -e $prefix/.installed ]]; then
        echo "tools/bazel: installing Bazel $version in $prefix"
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "bazel=$version" ||
          fail "cannot install Bazel $version from conda-forge"
        touch "$prefix/.installed"
      fi
      if [[ ! -e $modules/bazelrc ]]; then
        echo "tools/bazel: assembling Bazel's modules in $modules"
        assemble_modules "$modules"
      fi
    ) >&2 9>"$cache/bazel.lock"
  fi
  export JAVA_HOME=$prefix/lib/jvm
  # Bazel takes --version only on its own.
  [[ $* == --version ]] && exec "$prefix/bin/bazel-real" --version
  # conda's launcher splits quoted arguments, so this goes round it. Its Bazel
  # finds its libraries relative to the output root, which must stay in the prefix.
  exec "$prefix/bin/bazel-real" "--output_user_root=$prefix/share/bazel" "--bazelrc=$modules/bazelrc" "$@"
}
