package release

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// `go install` and `cargo install` put a project's program on PATH, although its sources have no file of that
// name. Both record what they built it from.

// protectPrograms runs a build, and returns an error if that installed the project's program in the place of today's.
// It then puts today's back.
func (b *Build) protectPrograms(source tree, build func() error) error {
	before, saved := b.installedFiles(source), filepath.Join(b.lease.Place, "saved")
	defer scratch.Remove(saved)
	if err := before.sync(saved); err != nil {
		return err
	}
	err := build()
	var replaced []string
	for name, now := range b.installedFiles(source) {
		old, wasThere := before[name]
		if old.same(now) {
			continue
		}
		replaced = append(replaced, now.source)
		if old.source = filepath.Join(saved, name); wasThere {
			err = errors.Join(err, os.Remove(now.source), old.create(now.source))
		}
	}
	if len(replaced) == 0 {
		return err
	}
	return errors.Join(fmt.Errorf("its build installs %s, where today's belongs; let it install into the release, with "+
		`env = { GOBIN = "{dir}/bin", CARGO_INSTALL_ROOT = "{dir}", PATH = "{dir}/bin:$PATH" } in [decoder]`,
		strings.Join(slices.Sorted(slices.Values(replaced)), " and ")), err)
}

// installedFiles returns the files of [Build.installedBuilds], by their names.
func (b *Build) installedFiles(project tree) tree {
	files := tree{}
	for _, name := range b.installedBuilds(project) {
		if program := runner.LookPath(name, b.tools); program != "" {
			files[name], _ = describe(resolved(program))
		}
	}
	return files
}

// installedBuilds returns the names of the programs on PATH that were compiled from some version of a project.
func (b *Build) installedBuilds(project tree) []string {
	return append(b.installedByGo(project), b.installedByCargo(project)...)
}

// projectFilesNamed returns the contents of a project's own files of one name, without those of its tests and dependencies.
func projectFilesNamed(project tree, base string) (contents [][]byte) {
	for name, f := range project {
		if path.Base(name) == base && !outsideLibrary(parent(name)) {
			data, _ := os.ReadFile(f.source) // The build tool reports an error.
			contents = append(contents, data)
		}
	}
	return contents
}

func (b *Build) installedByGo(project tree) (names []string) {
	modules, candidates := map[string]bool{}, map[string]bool{}
	for _, data := range projectFilesNamed(project, "go.mod") {
		if own := withoutMajorVersion(modfile.ModulePath(data)); own != "" {
			modules[own], candidates[path.Base(own)] = true, true
		}
	}
	if len(modules) == 0 {
		return nil
	}
	for _, name := range slices.AppendSeq(slices.Clone(b.builder.today), maps.Keys(project)) {
		if path.Ext(name) == ".go" { // A program is named after its folder.
			candidates[path.Base(parent(name))] = true
		}
	}
	for name := range candidates {
		if info, err := buildinfo.ReadFile(runner.LookPath(name, b.tools)); err == nil && modules[withoutMajorVersion(info.Main.Path)] {
			names = append(names, name)
		}
	}
	return names
}

func (b *Build) installedByCargo(project tree) (names []string) {
	var own []string // The names of the project's crates and of their programs.
	for _, data := range projectFilesNamed(project, "Cargo.toml") {
		var cargo struct {
			Package struct{ Name string }
			Bin     []struct{ Name string }
		}
		_ = toml.Unmarshal(data, &cargo) // Cargo reports an error.
		for _, part := range append(cargo.Bin, cargo.Package) {
			own = append(own, part.Name)
		}
	}
	if len(own) == 0 {
		return nil
	}
	isOwn := func(name string) bool { return slices.Contains(own, name) }
	for _, dir := range b.builder.searchPath() {
		var installed struct{ V1 map[string][]string }
		data, _ := os.ReadFile(filepath.Join(dir, "../.crates.toml"))
		_ = toml.Unmarshal(data, &installed) // Most folders have no such file.
		for id, programs := range installed.V1 {
			if crate, _, _ := strings.Cut(id, " "); isOwn(crate) || slices.ContainsFunc(programs, isOwn) {
				names = append(names, programs...)
			}
		}
	}
	return names
}

func withoutMajorVersion(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return prefix
}
