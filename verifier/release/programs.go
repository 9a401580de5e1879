package release

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/internal/plain"
)

// A release's script can start today's installed program, and such a program can take the release's files as its
// input. Both pass a control run. So a folder of shims comes before the PATH that a release inherits.

func (b *Build) shimFolder() string { return filepath.Join(b.hookFolder(), "bin") }

// trapFile is where a shim reports that it was started. It writes the path of the release's program of
// that name or, if the release has none, only the name.
func (b *Build) trapFile() string { return filepath.Join(b.hookFolder(), "started") }

// writeShims leads each link from PATH into the working tree to the release's file instead. An installed
// program that was built from the project, or has the name of one of the release's, gets a shim that reports it, and fails.
func (b *Build) writeShims() error {
	shims := map[string]string{}
	trap := func(name string) {
		shims[path.Base(name)] = fmt.Sprintf("%s >%s\n%s >&2\nexit 127", plain.Command("echo", name), plain.Command(b.trapFile()),
			plain.Command("echo", runner.LookPath(path.Base(name), b.tools)+" is not the release's program"))
	}
	for _, name := range b.installedBuilds(b.built) {
		trap(name)
	}
	for _, name := range slices.Sorted(maps.Keys(b.built)) {
		if b.built[name].mode&0o100 == 0 || b.built.isDependency(name) {
			continue
		}
		// A script such as tools/bazel or scripts/test is not what a compiled program of its name was copied from.
		installed := runner.LookPath(path.Base(name), b.tools)
		if installed != "" && isScript(installed) == isScript(b.built[name].source) {
			trap(name)
		}
	}
	for name, target := range b.builder.links {
		shims[name] = plain.Command("exec", filepath.Join(b.src(), target)) + ` "$@"`
	}
	return errors.Join(os.RemoveAll(b.hookFolder()),
		writeScripts(b.shimFolder(), shims), writeScripts(b.pythonShimFolder(), b.pythonShims()))
}

func writeScripts(dir string, scripts map[string]string) error {
	err := os.MkdirAll(dir, 0o777)
	for name, script := range scripts {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	return err
}

func isScript(name string) bool {
	return bytes.HasPrefix(startOf(runner.Fixture{Path: name}), []byte("#!"))
}

// isDependency reports whether a file of the build belongs to a package or an interpreter that it installed.
func (t tree) isDependency(name string) bool {
	for dir := parent(name); dir != "."; dir = parent(dir) {
		if path.Base(dir) == "node_modules" || cmp.Or(t[dir+"/pyvenv.cfg"], t[dir+"/conda-meta"]).mode != 0 {
			return true
		}
	}
	return false
}

// linkedPrograms returns the programs on PATH that are links to the project's
// files, as `npm link` makes them, with the path of each in the working tree.
func (b *Builder) linkedPrograms() map[string]string {
	links, tools := map[string]string{}, b.toolEnvironment()
	for _, dir := range slices.DeleteFunc(b.searchPath(), inVirtualEnvironment) {
		items, _ := os.ReadDir(dir)
		for _, item := range items {
			link := filepath.Join(dir, item.Name())
			if item.Type() != os.ModeSymlink {
				continue
			}
			if target := resolved(link); inside(b.root, target) && !inVirtualEnvironment(filepath.Dir(target)) &&
				runner.LookPath(item.Name(), tools) == link {
				links[item.Name()], _ = filepath.Rel(b.root, target)
			}
		}
	}
	return links
}

// askShims returns an error if a command has started the installed namesake of one of the release's programs.
func (b *Build) askShims(c Command) error {
	data, err := os.ReadFile(b.trapFile())
	if err != nil {
		return nil
	}
	name := strings.TrimSpace(string(data))
	installed := runner.LookPath(path.Base(name), b.tools)
	why, own := "which is built from some version of this project", "{dir}/"+name
	fix := "let build make " + own + ", and add"
	if strings.Contains(name, "/") {
		own = withPlaceholder(name)
		why, fix = "although the release has its own "+own, "add"
	}
	fix += fmt.Sprintf(` env = { PATH = "%s:$PATH" } to [decoder], or, if the installed one is meant, `+
		`env = { PATH = "%s:$PATH" }`, path.Dir(own), filepath.Dir(installed))
	return b.refusal(c, "started "+installed+", "+why, fix)
}
