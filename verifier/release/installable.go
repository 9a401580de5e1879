package release

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// In some languages, a release's script or build can load today's installed library, and no rule puts the release's
// first. Spoiling the script would hide that. So where a release has such a library, a control run leaves all
// else in the checkout intact, and a command has to show that it needs the library itself.

// The endings of source files, in lower case.
var (
	installable = strings.Fields(".c .cc .cpp .cxx .cu .m .mm .f .f90 .f95 .f03 .r .lua .php .tcl .tm .jl .ml .hs .erl .ex .lisp .scm .rkt .nim")
	headers     = strings.Fields(".h .hh .hpp .hxx")
	otherCode   = strings.Fields(".py .pyx .go .rs .js .mjs .cjs .ts .rb .pl .pm .java .kt .scala .cs .swift .zig")
)

// programFolders hold programs that use a project's library.
var programFolders = strings.Fields("bin tool tools script scripts programs apps contrib bench fuzz demo example inst data-raw")

func hasEnding(name string, endings ...[]string) bool {
	return slices.ContainsFunc(endings, func(list []string) bool { return slices.Contains(list, strings.ToLower(path.Ext(name))) })
}

// installableCheckout returns the paths of a checkout's files if any is in an installable language.
func installableCheckout(own tree) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(own)), func(name string) bool { return !own[name].mode.IsRegular() })
	if !slices.ContainsFunc(names, func(name string) bool { return hasEnding(name, installable, headers) }) {
		return nil
	}
	return names
}

// division divides a checkout for a control run. It is empty if the release has no library in an installable language.
type division struct {
	// intact has the data, the tests and the scripts.
	intact map[string]bool
	// library is the first source of the library.
	library string
}

// divide separates the library from the files that stay intact. The given scripts are never part of the library.
func (b *Build) divide(scripts []string) division {
	var library []string
	intact := map[string]bool{}
	for _, name := range b.record.Checkout {
		switch below := strings.TrimPrefix(name, "src/"); {
		case b.isSelfContained(below) || strings.HasPrefix(below, ".git/"):
			// These are spoiled as in any other release. A build could take the sources from .git.
		case hasEnding(name, installable, headers, otherCode) && b.mayBeLibrary(below) && !slices.Contains(scripts, below):
			library = append(library, name)
		default:
			intact[name] = !slices.Contains(projectFiles, path.Base(name)) || !b.mayBeLibrary(below)
		}
	}
	first := slices.IndexFunc(library, func(name string) bool { return hasEnding(name, installable) })
	for _, name := range library { // A program can take its headers from the release, and the rest from an installed copy.
		intact[name] = first >= 0 && hasEnding(name, headers)
	}
	if first < 0 {
		first = slices.IndexFunc(library, func(name string) bool { return hasEnding(name, headers) })
	}
	if first < 0 {
		return division{}
	}
	return division{intact, strings.TrimPrefix(library[first], "src/")}
}

func (b *Build) isSelfContained(name string) bool {
	return slices.ContainsFunc(b.decoder.SelfContained, func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Join(glob, "**"), name)
	})
}

func (b *Build) mayBeLibrary(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return !b.builder.inCorpusFolder(name) && !b.builder.isStored(name) && !outsideLibrary(name) && !slices.Contains(programFolders, top)
}

// divideFor returns the division for a command, whose scripts are the files that it names.
func (b *Build) divideFor(c Command) division {
	return b.divide(b.namedBy(c))
}

// divideForBuild returns the division for the build. A single source file that it names counts as a script.
// If it names several, it may be compiling the library, so none does.
func (b *Build) divideForBuild() division {
	named := b.namedByBuild()
	sources := map[string]bool{}
	for _, word := range splitWords(b.decoder.Build) {
		if hasEnding(word, installable, otherCode) && !strings.Contains(word, " ") {
			sources[word] = true
		}
	}
	if len(sources) > 1 {
		named = slices.DeleteFunc(named, func(name string) bool { return hasEnding(name, installable, otherCode) })
	}
	return b.divide(named)
}
