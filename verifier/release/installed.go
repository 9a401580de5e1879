package release

import (
	"bytes"
	"debug/buildinfo"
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
)

// `go install` and `cargo install` put a project's program on PATH, although its sources have no file of that
// name. Both record what they built it from.

// installFolder takes what the two install for a release, which would otherwise replace the user's programs.
const installFolder = "installed"

// checkInstalls returns an error if a build installed the project's own program. A script may then
// look for it in the user's folder, which has today's.
func (b *Build) checkInstalls() error {
	if !b.built[installFolder+"/bin"].mode.IsDir() {
		return nil
	}
	names := b.installedBuilds([]string{filepath.Join(b.lease.Dir, builtFolder, installFolder, "bin")})
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("its build installs %s where today's belongs; let it install into the release, with "+
		`env = { GOBIN = "{dir}/bin", CARGO_INSTALL_ROOT = "{dir}", PATH = "{dir}/bin:$PATH" } in [decoder]`, slices.Min(names))
}

// installedBuilds returns the names of the programs on a search path that were compiled from some version of the project.
func (b *Build) installedBuilds(search []string) (names []string) {
	modules, candidates := map[string]bool{}, map[string]bool{}
	var crates []byte
	for name, f := range b.built {
		if base := path.Base(name); base != "go.mod" && base != "Cargo.toml" || outsideLibrary(parent(name)) {
			continue
		} else if data, _ := os.ReadFile(f.source); base == "Cargo.toml" {
			crates = append(crates, data...)
		} else if own := withoutMajorVersion(modfile.ModulePath(data)); own != "" {
			modules[own], candidates[path.Base(own)] = true, true
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(b.builder.today), maps.Keys(b.built)) {
		if path.Ext(name) == ".go" { // A program is named after its folder.
			candidates[path.Base(parent(name))] = true
		}
	}
	for name := range candidates {
		program := runner.LookPath(name, []string{"PATH=" + joinList(search)})
		if info, err := buildinfo.ReadFile(program); err == nil && modules[withoutMajorVersion(info.Main.Path)] {
			names = append(names, name)
		}
	}
	for _, dir := range search {
		var installed struct{ V1 map[string][]string }
		data, _ := os.ReadFile(filepath.Join(dir, "../.crates.toml"))
		_ = toml.Unmarshal(data, &installed) // Most folders have no such file.
		for id, programs := range installed.V1 {
			if crate, _, _ := strings.Cut(id, " "); bytes.Contains(crates, []byte(`name = "`+crate+`"`)) {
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
