//go:build e2e && unix

// Package install cuts a release in a copy of this repository, installs icecore in
// each way that docs/install.md gives, removes all source, and uses what is left.
package install

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/tools/internal/e2e"
)

const (
	home    = "github.com/icecore-dev/icecore"
	version = "v0.99.0-rc.1"
	stem    = "icecore-0.99.0-rc.1"
	host    = stem + "-" + runtime.GOOS + "-" + runtime.GOARCH
)

var (
	all         = flag.Bool("all", false, "build icecore for every platform, which takes minutes")
	everyTarget = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
)

// sh runs a script that must succeed, and returns what it printed.
func sh(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	out := e2e.Run(t, dir, "bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...).Exits(0).Stdout
	return strings.TrimSpace(out)
}

// newOrigin commits this working tree to a repository of its own, which git then
// serves in place of the project's address.
func newOrigin(t *testing.T, origin string) {
	config := filepath.Join(t.TempDir(), "gitconfig")
	e2e.Write(t, config, "[user]\nname = Test\nemail = test@example.invalid\n[protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n"+
		"[url \"file://"+origin+"\"]\ninsteadOf = https://"+home+"\n")
	files := sh(t, e2e.Root(), `git ls-files -z --cached --others --exclude-standard`)
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	list := filepath.Join(t.TempDir(), "files")
	e2e.Write(t, list, files)
	sh(t, e2e.Root(), `mkdir "$1"; tar -c --null -T "$2" -f - | tar -xf - -C "$1"
		cd "$1"; git init -q; git add --force .; git commit -qm Start`, origin, list)
}

// checkArchives wants a true checksum for the source and for each target, and in each
// target's archive the licence and a program for that platform.
func checkArchives(t *testing.T, dist string, targets ...string) {
	sums := []string{stem + ".tar.gz: OK"}
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		name, format, unpack, program := stem+"-"+system+"-"+arch, ".tar.gz", "tar -xzf", "icecore"
		if system == "windows" {
			format, unpack, program = ".zip", "unzip -q", "icecore.exe"
		}
		sums = append(sums, name+format+": OK")
		build := sh(t, t.TempDir(), unpack+` "$1"; test -s "$2/LICENSE"; go version -m "$2/$3"`, filepath.Join(dist, name+format), name, program)
		assert.Contains(t, build, "GOOS="+system)
		assert.Contains(t, build, "GOARCH="+arch)
	}
	assert.ElementsMatch(t, sums, strings.Split(sh(t, dist, `shasum --algorithm 256 --check SHA256SUMS`), "\n"))
}

// The script's packing for Windows is tried on an empty program, since only Go's
// runtime must then be compiled for another platform.
func TestZip(t *testing.T) {
	origin := filepath.Join(t.TempDir(), "origin")
	newOrigin(t, origin)
	sh(t, origin, `rm tools/cmd/icecore/*.go; echo 'package main; func main() {}' >tools/cmd/icecore/main.go
		git commit -qam Empty; tools/release.sh tag "$1"; tools/release.sh build "$1" windows/arm64`, version)
	checkArchives(t, filepath.Join(origin, "dist", version), "windows/arm64")
}

func TestInstall(t *testing.T) {
	source, bin := t.TempDir(), t.TempDir()
	origin := filepath.Join(source, "origin")
	newOrigin(t, origin)
	// The release's own flags, so that all the builds here share their compiled packages.
	t.Setenv("CGO_ENABLED", "0")
	t.Setenv("GOFLAGS", "-trimpath")
	release := func(args ...string) e2e.Result { return e2e.Run(t, origin, "tools/release.sh", args...) }

	e2e.Write(t, filepath.Join(origin, "stray"), "")
	assert.Contains(t, release("tag", version).Exits(1).Stderr, "the working tree has changes")
	require.NoError(t, os.Remove(filepath.Join(origin, "stray")))
	assert.Contains(t, release("tag", "1.0").Exits(1).Stderr, "is no version")
	assert.Contains(t, release("build", version).Exits(1).Stderr, "there is no tag")
	release("tag", version).Exits(0)
	assert.Contains(t, release("tag", version).Exits(1).Stderr, "never cut twice")
	assert.Empty(t, sh(t, origin, `git status --porcelain`))
	commit := sh(t, origin, `git rev-parse HEAD`)

	// An edit after the tag must reach no archive.
	sh(t, origin, `echo 'no Go' >>tools/cmd/icecore/main.go`)
	targets, args := everyTarget, []string{"build", version}
	if !*all {
		targets = []string{runtime.GOOS + "/" + runtime.GOARCH}
		args = append(args, targets...)
	}
	release(args...).Exits(0)
	dist := filepath.Join(origin, "dist", version)
	checkArchives(t, dist, targets...)

	exactly := func(s string) string { return `^icecore version \Q` + s + `\E\n$` }
	ways := []struct{ name, script, version string }{
		{
			"archive", `tar -xzf "$2/` + host + `.tar.gz"; install ` + host + `/icecore "$1"`,
			exactly(version + " (commit " + commit + ")"),
		},
		{
			"source archive", `tar -xzf "$2/` + stem + `.tar.gz"; cd ` + stem + `
			grep -q '^    version = "` + version[1:] + `",' MODULE.bazel; test -f tools/rules/defs.bzl
			GOBIN=$1 go install ./tools/cmd/icecore`,
			exactly(version + " (commit " + commit + ")"),
		},
		{
			"clone", `git clone -q "file://$3" .; GOBIN=$1 go install ./tools/cmd/icecore`,
			`^icecore version \S+ \(commit ` + commit + `\)\n$`,
		},
		{
			"edited clone", `git clone -q "file://$3" .; echo >>LICENSE; GOBIN=$1 go install ./tools/cmd/icecore`,
			`^icecore version \S+ \(commit ` + commit + `, modified\)\n$`,
		},
		{
			"clone without stamping", `git clone -q "file://$3" .; GOBIN=$1 go install -buildvcs=false ./tools/cmd/icecore`,
			exactly("devel (this build recorded no commit)"),
		},
		{
			// A module cache of its own keeps this made-up version out of the machine's.
			"module", `export GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
			GOMODCACHE=$PWD/cache GOPRIVATE=` + home + ` GOSUMDB=off GOBIN=$1 go install -modcacherw ` + home + `/tools/cmd/icecore@` + version,
			exactly(version),
		},
	}
	for _, way := range ways {
		dir, to := filepath.Join(source, way.name), filepath.Join(bin, way.name)
		require.NoError(t, os.Mkdir(dir, 0o777))
		require.NoError(t, os.Mkdir(to, 0o777))
		sh(t, dir, way.script, to, dist, origin)
	}
	require.NoError(t, os.RemoveAll(source))

	for _, way := range ways {
		t.Run(way.name, func(t *testing.T) {
			program := filepath.Join(bin, way.name, "icecore")
			assert.Regexp(t, way.version, e2e.Run(t, bin, program, "--version").Exits(0).Stdout)
			mainJob(t, program)
		})
	}
}

// mainJob freezes a file in an empty folder, and sees check pass, and then catch
// both a decoder that broke and an edit.
func mainJob(t *testing.T, program string) {
	dir := t.TempDir()
	icecore := func(args ...string) e2e.Result { return e2e.Run(t, dir, program, args...) }
	check := func(code int, flags ...string) map[string][]string {
		return icecore(append([]string{"check", "--format", "json"}, flags...)...).Exits(code).Statuses()
	}
	fixture := []string{"derived/old.gz"}
	sh(t, dir, `echo '{"tempo":120}' | gzip >old.gz`)
	icecore("init", "compat", "--", "gzip", "-dc").Exits(0)
	icecore("add", "old.gz", "--from", "gzip").Exits(0)
	assert.Equal(t, map[string][]string{"ok": fixture}, check(0))
	assert.Equal(t, map[string][]string{"broke": fixture}, check(1, "--decoder", "false"))
	e2e.Write(t, filepath.Join(dir, "compat", fixture[0]), "other")
	assert.Equal(t, map[string][]string{"edited": fixture}, check(1))
}
