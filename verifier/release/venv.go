package release

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/runner"
)

// A release's build must leave the user's virtual environment alone. The hook stops an installer that is written in
// Python. One that is not, such as uv or maturin, looks for a .venv above its folder first, so the release gets one.

const sitePackages = "{Lib,lib/python*}/site-packages"

// ownVenv returns an empty virtual environment that has the interpreter of the active one, and
// falls back on its packages. It is nil if none is active.
func (b *Builder) ownVenv() tree {
	tools := b.toolEnvironment()
	python := cmp.Or(runner.LookPath("python3", tools), runner.LookPath("python", tools))
	users, files := filepath.Dir(filepath.Dir(python)), tree{}
	if python == "" || !exists(filepath.Join(users, "pyvenv.cfg")) {
		return nil
	}
	names, _ := doublestar.Glob(os.DirFS(users), "{pyvenv.cfg,{bin,Scripts}/python*}") // The pattern is valid.
	for _, name := range names {
		files[".venv/"+name], _ = describe(filepath.Join(users, name))
	}
	sites, _ := doublestar.Glob(os.DirFS(users), sitePackages)
	for _, site := range sites {
		text := fmt.Sprintf("import site; site.addsitedir(%+q)\n", filepath.Join(users, site))
		files[path.Join(".venv", site, fallbackFile)] = file{
			text: text, size: int64(len(text)), mode: files[".venv/pyvenv.cfg"].mode, modified: files[".venv/pyvenv.cfg"].modified,
		}
	}
	return files
}

// fallbackFile is read after the files of editable installs, since they are read in the order of their names.
const fallbackFile = "~icecore.pth"

// installedPackages identifies what each virtual environment on PATH has, to notice a build that names one anyway.
func (b *Builder) installedPackages() map[string]string {
	packages := map[string]string{}
	for _, dir := range b.searchPath() {
		if inVirtualEnvironment(dir) {
			found, _ := doublestar.Glob(os.DirFS(filepath.Dir(dir)), sitePackages+"/*.{pth,dist-info}")
			for _, name := range found {
				if info, err := os.Stat(filepath.Join(dir, "..", name)); err == nil {
					packages[filepath.Dir(dir)] += name + info.ModTime().String()
				}
			}
		}
	}
	return packages
}
