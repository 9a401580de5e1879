#!/usr/bin/env bash
# Has this checkout's icecore write a corpus or a baseline, for fixtures/manifest.
# Together the specimens use every stored key.
#
#   tools/specimen.sh exec|worker|readers|writers|samples|scripts|baseline OUT
# shellcheck disable=SC2016 # The recorded commands expand their own arguments.
set -euo pipefail
kind=${1:?name a specimen} out=${2:?name the folder to write}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go -C "$(dirname "$0")" build -o "$work/bin/icecore" ./cmd/icecore
export ICECORE_CACHE=$work/cache PATH=$work/bin:$PATH GIT_CONFIG_GLOBAL=/dev/null
git init -q "$work/project"
cd "$work/project"

commit() {
  git add -A
  git -c user.name=specimen -c user.email=specimen@example.com commit -qm "$1"
}

# set_keys HEADER LINE... adds lines below a table's header in corpus.toml.
set_keys() {
  HEADER=$1 LINES=$(printf '%s\n' "${@:2}") awk '1; $0 == ENVIRON["HEADER"] { print ENVIRON["LINES"] }' c/corpus.toml >"$work/edited"
  cp "$work/edited" c/corpus.toml
}

# An exec decoder, with every kind of provenance and of release.
specimen_exec() {
  mkdir -p data/index/empty
  echo '{"tempo": 120.50, "big": 12345678901234567890123, "readAt": 1, "name": "gr\u00f6\u00dfe"}' >data/song.json
  echo 'segment' >data/index/segment
  commit v1 && git tag v1 && git tag v1.1

  icecore init c -- sh read.sh '{}'
  cat >c/read.sh <<'SH'
if [ -d "$1" ]; then cd "$1" && find . | sort; exit; fi
if ! grep -q '[}.]$' "$1"; then echo "the file is cut short" >&2; exit 65; fi
cat "$1"
SH
  set_keys '[decoder]' 'build = ["true"]' 'timeout = "20s"' 'jobs = 1' 'env = { MODE = "strict" }' 'max_output = "1MiB"' \
    'ignore = ["/readAt"]' 'refusal_exit_codes = [1, 65]' "crash_patterns = ['^fatal:']"
  set_keys '[areas.derived]' 'exclude = ["**/*.md"]'
  printf '%s\n' '' '# A comment, which commands keep.' '[policy]' 'require_features = ["prose"]' \
    'cover_releases = { tags = "v*", since = "v1" }' '' '[bazel]' 'decoder = "//:reader"' 'shards = 2' >>c/corpus.toml
  icecore area truncated --kind derived --permanent --sole-witness

  icecore release v1.1 --skip 'writes what v1 wrote' --build 'true v1.1' --run 'cat {}' --protocol exec
  icecore release nightly --commit HEAD
  icecore release 0.9 --package pkg:generic/song@0.9
  icecore mine data/song.json --release v1 --note 'a long number, and an ignored field'
  icecore record recorded/steady.txt --release nightly -- sh -c 'echo Steady. >"$0"' '{out}'
  icecore record recorded/varying.txt --release 0.9 -- sh -c 'echo "Process $$." >"$0"' '{out}'
  icecore add data/index --from 'the layout of an index' --release v1
  icecore derive truncate mined/song.v1.json --area truncated --at 9 --hint 'cut short'
  icecore derive patch mined/song.v1.json --as spaced.json --splice 1:0:2020 --same-value-as mined/song.v1.json
  for name in 'my größe (1)' dropped muted; do echo "The file $name." >"$work/$name.txt"; done
  icecore add "$work"/*.txt --from 'the manual' --covers prose
  echo 'No fixture.' >c/derived/README.md
  commit 'Freeze'

  icecore retire derived/dropped.txt --reason 'it held a name'
  sed -i '1i case $1 in */muted.txt) exit 1 ;; esac' c/read.sh
  icecore accept derived/muted.txt --reason 'such files are no longer read' --hint 'convert it with v1'
  sed -i 's|"/readAt"|&, "/elapsed"|' c/corpus.toml
  icecore waive decoder.ignore --reason 'elapsed is the time of reading'
  icecore check
  icecore verify
}

# A worker, with facts, sites, a round trip, and values kept as digests.
specimen_worker() {
  icecore init c --protocol worker --values digest -- sh serve.sh
  cat >c/serve.sh <<'SH'
echo '{"protocol":1,"input":"bytes"}'
while read -r request; do
  case $request in
  *newer*) echo '{"outcome":"refused","code":"TooNew","message":"needs format 2","site":"ladder","facts":{"format":"2"}}' ;;
  *) echo '{"outcome":"readable","value":{"tempo":120},"facts":{"format":"1"},"features":["tempo"]}' ;;
  esac
done
SH
  set_keys '[decoder]' 'start_timeout = "1m"' 'messages = "ignore"'
  printf '%s\n' '' '[roundtrip]' 'run = ["cat"]' 'compare = "values"' 'ignore = ["/tracks/*/name"]' >>c/corpus.toml
  echo old >old.song && echo new >newer.song
  icecore add old.song newer.song --from 'the manual'
  sed -i 's/"tempo":120/"tempo":120.5/; s/"ladder"/"header"/' c/serve.sh
  icecore accept --reason 'tempo is a fraction, and the ladder is part of the header'
  icecore check
}

# Format 2: other readers, [values], and every kind of gap on a fixture.
specimen_readers() {
  icecore init c -- sh read.sh
  echo 'grep "{" || { echo "not an object" >&2; exit 1; }' >c/read.sh
  cat >c/lite.sh <<'SH'
sed 's/"tempo":120.50/"tempo":120/' | grep -v 'gain' || exit 65
SH
  cat >>c/corpus.toml <<'TOML'

[values]
unordered = ["/tags"]
keys = { "/notes" = "id" }
tolerance = { "/gain" = 1e-9, "/samples/**" = { relative = 1e-6 } }
new_fields = "allow"
exact = true
same = [".json", ".jsn"]

[forward]
releases = { since = "v1" }

[roundtrip]
run = ["sed", "s/.*lossy.*/lost/"]

[readers.lite]
build = ["true"]
run = ["sh", "lite.sh"]
protocol = "exec"
timeout = "20s"
start_timeout = "1m"
jobs = 1
env = { MODE = "lite" }
max_output = "1MiB"
refusal_exit_codes = [65]
crash_patterns = ['^fatal:']
bazel = "//:lite"
TOML
  echo '{"tempo":120.50,"tags":["b","a"]}' | tee song.jsn >song.json
  echo '{"gain":0.5}' >gain.json
  echo '{"lossy":true}' >lossy.json
  echo '{"a":1,"a":2}' >twice.json
  icecore add song.json song.jsn gain.json lossy.json --from 'the manual'
  icecore add twice.json --from 'the manual' --expect refused --known 'a repeated key is not noticed'
  sed -i 's/^grep "{"/sed s,:0.5,:0.25, | &/' c/read.sh
  icecore accept derived/gain.json --reader decoder --reason 'gain is halved' --migration 'double the gain'
  icecore known derived/lossy.json --reason 'saving drops the flag'
  icecore known --reader lite --reason 'it reads less'
  icecore known derived/gain.json --reader lite --reason 'it has no floats here' --on "$(go env GOOS)"
  icecore check
}

# Format 2: writers at releases that are packages, the end of support, and a forward gap.
specimen_writers() {
  icecore init c -- sh -c 'grep -v "^newer than $0$" || exit 1' '{release}'
  cat >>c/corpus.toml <<'TOML'

[policy]
cover_releases = { tags = "v*", prereleases = false }

[packages]
url = "pkg:generic/song@{release}"
install = ["sh", "-c", "echo song {release} >song.lock"]
lock = ["song.lock"]

[writers.song]
run = ["sh", "-c", "echo ${1:-newer than 1.2} >$0", "{out}", "{release}"]
path = "{release}/song.txt"
area = "recorded"
since = "1.0"
read_since = "1.1"
timeout = "20s"

[writers.suite]
run = ["sh", "-c", "echo same >$0/a.txt", "{out}"]
each = true
until = "1.1"
reproducible = false

[roundtrip]
run = ["cat"]

[readers.other]
run = ["cat"]

[forward]
releases = { tags = "1.*", last = 2 }
readers = ["other"]
return_trip = true
TOML
  commit 'Start'
  icecore record --release 1.0 --release 1.1 --release 1.2
  icecore retire --before 1.1 --reason 'support has ended'
  icecore release 1.1 --withdrawn 'it loses data'
  icecore known --forward writers/song --reader 1.2 --reason 'songs have a new header'
  icecore check
  icecore check --forward
}

# Format 3: today's samples, edits, upgrade paths, modes, and what a release gets from today.
specimen_samples() {
  cat >tool.sh <<'SH'
version=0
case $1 in
write) printf 'v%s\nmilk\n' $version >"$2" ;;
suite) printf 'v0\n1\n' >"$2/good" && printf 'v0\n2\n' >"$2/more" && echo junk >"$2/bad" ;;
keys) mkdir "$2" && printf 'v0\nkey\n' >"$2/key" && chmod 600 "$2/key" ;;
append) printf 'v%s\n%s\ntea\n' $version "$(tail -n +2 "$2")" >"$2" ;;
dump)
  file=$2
  [ ! -d "$file" ] || file=$file/key
  grep -q '^v' "$file" || { echo 'no header' >&2; exit 1; }
  tail -n +2 "$file" ;;
esac
SH
  icecore init c -- sh '{src}/tool.sh' dump '{}'
  cp tool.sh c/other.sh
  echo milk >c/truth.txt
  set_keys '[decoder]' 'pass_env = ["SONG_*"]' 'overlay = ["notes/*.txt"]'
  mkdir notes && echo 'No code.' >notes/a.txt
  cat >>c/corpus.toml <<'TOML'

[values]
exact = true

[policy]
main_branch = "main"

[readers.other]
run = ["sh", "other.sh", "dump", "{}"]
pass_env = ["OTHER_*"]
overlay = ["notes/*.txt"]

[writers.list]
run = ["sh", "{src}/tool.sh", "write", "{out}"]

[writers.suite]
run = ["sh", "{src}/tool.sh", "suite", "{out}"]
each = true
invalid = ["bad"]

[writers.keys]
run = ["sh", "{src}/tool.sh", "keys", "{out}"]
values = "ignore"
in_check = false

[writers.theirs]
run = ["sh", "other.sh", "write", "{out}"]
by = "other"
value = "truth.txt"

[edits.append]
run = ["sh", "{src}/tool.sh", "append", "{}", "{seed}"]
writers = ["list"]
since = "v1"
until = "v9"
timeout = "20s"

[forward]
releases = { tags = "v*", last = 1, prereleases = true }
upgrade_since = "v1"

[releases.v2]
env = { MODE = "old" }
TOML
  commit 'Start' && git branch -M main && git tag v0.1 && git tag v20.07
  for version in 1 2; do
    sed -i "s/^version=.*/version=$version/" tool.sh
    commit "v$version" && git tag "v$version"
  done
  icecore record --release v20.07 --release v1 --release v2
  icecore retire --before v1 --reason 'support has ended'
  sed -i 's/^version=.*/version=3/; s/\\n1\\n/\\n1.50\\n/; s/ && printf .v0.n2[^&]*&&/ \&\&/' tool.sh
  icecore accept writers/suite/good --reason 'the number has a fraction' --migration 'round it'
  icecore accept writers/suite/more --reason 'it showed nothing new'
  icecore check
  icecore check --forward
  # The specimen stands alone, so it takes the program along.
  cp tool.sh c/tool.sh
  sed -i 's|{src}/tool.sh|tool.sh|' c/corpus.toml
  printf '%s\n' '' '[packages]' 'url = "pkg:generic/song@{release}"' 'install = ["true"]' \
    '' '[releases."0.9"]' 'package = "pkg:generic/song@0.9"' 'install = ["true", "0.9"]' >>c/corpus.toml
  icecore check
}

# Scripts that need no library of the project.
specimen_scripts() {
  icecore init c -- sh read.sh
  echo 'cat' >c/read.sh
  sed -i 's/^format = 1$/format = 3/' c/corpus.toml
  set_keys '[decoder]' 'self_contained = ["c/read.sh"]'
  printf '%s\n' '' '[readers.other]' 'run = ["sh", "read.sh"]' 'self_contained = ["c/*.sh"]' >>c/corpus.toml
  echo milk >list.txt
  icecore add list.txt --from 'the manual'
  icecore check
}

specimen_baseline() {
  mkdir c
  cat >c/baseline.toml <<'TOML'
format = 1
name = "wire"
seeds = [1, 2]
full_seeds = [3]
reference = "first"
timestamp = "2000-01-01T00:00:00Z"
timeout = "20s"
jobs = 1
digests = ["/semantic/profile"]
counts = ["sizes"]
words = ["IPv4"]
canaries = ["canary-payload"]

[backends.first]
version = "1"
build = ["true"]
run = ["sh", "produce.sh", "{seed}", "{scenario}"]
malformed = ["sh", "produce.sh", "{seed}", "malformed"]
performance = ["sh", "produce.sh", "{seed}", "performance"]
env = { MODE = "first" }
bazel = "//:producer"

[backends.second]
run = ["sh", "produce.sh", "{seed}", "{scenario}"]

[every_scenario]
expect = { errors.total = 0 }

[scenarios.echo]
at_least = { frames = 4 }
TOML
  cat >c/produce.sh <<'SH'
case $2 in
malformed) echo '{"cases":[{"name":"flipped","class":"integrity","outcome":"rejected","bucket":"bad_tag"},{"name":"valid","class":"control","outcome":"accepted"}]}' ;;
performance) echo '{"seconds":{"encode":0.00002}}' ;;
*) echo '{"semantic":{"frames":4,"errors":{"total":0},"profile":"0123456789abcdef"},"trace":["open","IPv4","close"],"shape":{"sizes":[64,'"$1"']}}' ;;
esac
SH
  icecore baseline generate
  # The first ceilings depend on the load of the machine.
  sed -i -E 's/under_[0-9a-z]+/under_60s/' c/performance-baseline.json
  sed -i 's/"frames":4/"frames":5/' c/produce.sh
  icecore baseline generate --force --reason 'every message is acknowledged'
  icecore audit --no-timing
}

"specimen_$kind"
cp -R c "$out"
