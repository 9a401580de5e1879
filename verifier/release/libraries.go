package release

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A release's script or program can load its library by name, and get today's installed copy. That passes a control
// run, since the script is the release's. So the release's own libraries come first where such names are looked up.

// linkerPath is the dynamic linker's search path.
const linkerPath = "LD_LIBRARY_PATH"

// libraryPaths returns, for each search path, the folders in which the files have libraries.
func (b *Build) libraryPaths(files tree) map[string][]string {
	paths := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		variable, dir := libraryOf(name)
		full := filepath.Join(b.work(), dir)
		if variable != "" && !slices.Contains(paths[variable], full) && !outsideLibrary(dir) && !files.isDependency(name) {
			paths[variable] = append(paths[variable], full)
		}
	}
	for _, folders := range paths { // The project's own lib comes before that of a part.
		slices.SortStableFunc(folders, func(a, b string) int { return depth(a) - depth(b) })
	}
	return paths
}

func depth(name string) int { return strings.Count(filepath.ToSlash(name), "/") }

// libraryOf returns the search path and the folder through which a file is loaded, or "" if it is no library.
func libraryOf(name string) (variable, dir string) {
	if base := path.Base(name); strings.HasPrefix(base, "lib") && strings.Contains(base+".", ".so.") {
		return linkerPath, parent(name)
	} else if above, _, ok := strings.Cut(name, "/lib/"); ok {
		return map[string]string{".rb": "RUBYLIB", ".pm": "PERL5LIB"}[path.Ext(name)], above + "/lib"
	}
	return "", ""
}

// notLibraries are the folders whose packages are not the project's library, whatever they are called.
var notLibraries = strings.Fields("t test tests testdata spec examples docs benchmarks vendor third_party node_modules")

// outsideLibrary reports whether a folder is or lies in one of [notLibraries], or in a hidden one.
func outsideLibrary(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return part[0] == '.' && part != ".libs" || slices.Contains(notLibraries, part) // Libtool builds in .libs.
	})
}

// withLibraries returns the variables with the folders added, after any that the user stated.
func withLibraries(env map[string]string, paths map[string][]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, env)
	for variable, folders := range paths {
		all[variable] = joinList(append(filepath.SplitList(env[variable]), folders...))
	}
	return all
}
