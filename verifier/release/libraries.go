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

// notInControl are the search paths that a control run does not get. Today's installed program could otherwise
// fail on a spoiled library that the release only bundles, and so seem to use the release.
var notInControl = []string{"PERL5LIB", "LD_LIBRARY_PATH"}

// libraryPaths returns, for each search path, the folders of a build that have its libraries.
func libraryPaths(checkout, built tree) map[string][]string {
	gems, places := map[string]bool{}, map[string]int{}
	for name := range built {
		if path.Ext(name) == ".gemspec" {
			gems[parent(name)] = true
		} else if isSharedLibrary(name) && checkout[name] == (file{}) {
			places[path.Base(name)]++
		}
	}
	paths := map[string][]string{}
	add := func(variable, dir string) {
		if !slices.Contains(paths[variable], dir) && !outsideLibrary(dir) && !built.isDependency(dir+"/file") {
			paths[variable] = append(paths[variable], dir)
		}
	}
	var doubtful []string
	for _, name := range slices.Sorted(maps.Keys(built)) {
		switch above, _, inLib := strings.Cut(name, "/lib/"); {
		case inLib && path.Ext(name) == ".pm":
			add("PERL5LIB", above+"/lib")
		case inLib && gems[above]:
			add("RUBYLIB", above+"/lib")
		case isSharedLibrary(name) && checkout[name] == file{} && places[path.Base(name)] == 1:
			add("LD_LIBRARY_PATH", parent(name))
		case isSharedLibrary(name): // Only a program knows which of several it means.
			doubtful = append(doubtful, parent(name))
		}
	}
	paths["LD_LIBRARY_PATH"] = slices.DeleteFunc(paths["LD_LIBRARY_PATH"], func(dir string) bool { return slices.Contains(doubtful, dir) })
	for _, folders := range paths { // The project's own lib comes before that of a part.
		slices.SortStableFunc(folders, func(a, b string) int { return depth(a) - depth(b) })
	}
	return paths
}

func isSharedLibrary(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "lib") && strings.Contains(base+".", ".so.")
}

func depth(name string) int { return strings.Count(name, "/") }

// notLibraries are the folders whose packages are not the project's library, whatever they are called.
var notLibraries = strings.Fields("t test tests testdata spec examples docs benchmarks vendor third_party node_modules")

// outsideLibrary reports whether a folder is or lies in one of [notLibraries], or in a hidden one.
func outsideLibrary(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return part[0] == '.' && part != ".libs" || slices.Contains(notLibraries, part) // Libtool builds in .libs.
	})
}

// addLibraries adds the release's libraries to some search paths, after any folders that the user stated.
func (b *Build) addLibraries(env map[string]string, variables ...string) {
	for _, variable := range variables {
		for _, dir := range b.record.Libraries[variable] {
			env[variable] = joinList(append(filepath.SplitList(env[variable]), filepath.Join(b.work(), dir)))
		}
	}
}
