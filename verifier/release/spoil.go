package release

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file decides which of a release's files a control run spoils.

// spoiledText replaces a release's files. It is a syntax error in any language.
const spoiledText = ") \" icecore spoiled this file for a control run\n"

// projectFiles describe a project to its build tool, and have none of its code.
var projectFiles = strings.Fields("go.mod go.sum go.work Cargo.toml Cargo.lock pom.xml pyproject.toml")

// settingFiles are read before any code runs, as hidden files such as .python-version are. They stay intact, since
// otherwise every command would fail, or would pass the release's package over and take an installed one.
var settingFiles = strings.Fields("package.json pyvenv.cfg DESCRIPTION package.rds pkgIndex.tcl")

// The endings of source files, in lower case.
var (
	// installable languages find a library by its name somewhere on the machine, and no rule puts the release's first.
	installable = strings.Fields(".c .cc .cpp .cxx .f .f90 .r .lua .php .tcl .jl .m .ml .hs .erl .ex .lisp .scm .rkt .nim .rakumod")
	headers     = strings.Fields(".h .hh .hpp .hxx")
	otherCode   = strings.Fields(".py .pyx .go .rs .js .mjs .cjs .ts .rb .pl .pm .java .kt .scala .cs .swift .zig")
)

func hasEnding(name string, endings ...[]string) bool {
	return slices.ContainsFunc(endings, func(list []string) bool { return slices.Contains(list, strings.ToLower(path.Ext(name))) })
}

// spoil returns the tree with the release's own files unusable, except those in intact. They keep their
// names, since a missing module would let a program fall back on an installed one.
func (b *Build) spoil(files tree, c Command, intact map[string]bool) tree {
	// Files that were copied from today may be a whole program. The project files and .git then stay intact,
	// since a build that fails on those alone would not show that it uses the release's code.
	copied, spoiled := len(b.standIns(c)) > 0, maps.Clone(files)
	for name, f := range files {
		base := path.Base(name)
		_, isTodays := slices.BinarySearch(b.record.Todays, name)
		isSetting := base[0] == '.' || slices.Contains(settingFiles, base) ||
			copied && (slices.Contains(projectFiles, base) || strings.HasPrefix(name, "src/.git/"))
		if f.mode.IsRegular() && !isTodays && !isSetting && !intact[name] {
			f.source, f.text, f.size = "", spoiledText, int64(len(spoiledText))
			spoiled[name] = f
		}
	}
	return spoiled
}

// installableCheckout returns the paths of a checkout's files if any is a source that could also be installed.
func installableCheckout(own tree) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(own)), func(name string) bool { return !own[name].mode.IsRegular() })
	if !slices.ContainsFunc(names, func(name string) bool { return hasEnding(name, installable, headers) }) {
		return nil
	}
	return names
}

// besideLibrary returns the files of a checkout that are not its library: its data, its tests, and the scripts
// at the named paths. A script can load an installed copy of a library in an installable language, and spoiling the
// script would hide that. So these stay intact, and a command has to show that it needs the library itself.
//
// It returns nil if the release has no such library.
func (b *Build) besideLibrary(named []string) map[string]bool {
	var library []string
	intact := map[string]bool{}
	for _, name := range b.record.Checkout {
		below := strings.TrimPrefix(name, "src/")
		_, inCorpus := cutFolder(below, b.builder.Folder())
		isCode := hasEnding(name, installable, headers, otherCode)
		switch {
		case slices.ContainsFunc(b.decoder.SelfContained, func(glob string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), below) }):
		case inCorpus && b.builder.Folder() != "." || b.builder.isStored(below) || outsideLibrary(name):
			intact[name] = true
		case isCode && !slices.Contains(named, below):
			library = append(library, name)
		default:
			intact[name] = !slices.Contains(projectFiles, path.Base(name))
		}
	}
	compiled := slices.ContainsFunc(library, func(name string) bool { return hasEnding(name, installable) })
	if !compiled && !slices.ContainsFunc(library, func(name string) bool { return hasEnding(name, headers) }) {
		return nil
	}
	for _, name := range library { // A program can take its headers from the release, and the rest from an installed copy.
		intact[name] = compiled && hasEnding(name, headers)
	}
	return intact
}

// intactForBuild is [Build.besideLibrary] for the build. One that names several sources compiles the library itself.
func (b *Build) intactForBuild() map[string]bool {
	named := b.builder.namedPaths(b.decoder.Build, b.builder.Folder())
	sources := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(named))), func(name string) bool {
		return b.firstInCheckout(name, func(file string) bool { return hasEnding(file, installable) }) == ""
	})
	if len(sources) > 1 {
		return nil
	}
	return b.besideLibrary(named)
}

// firstInCheckout returns the first file at or below a path that passes a test, or "".
func (b *Build) firstInCheckout(name string, test func(file string) bool) string {
	for _, file := range b.record.Checkout {
		if _, ok := cutFolder(file, "src/"+name); ok && test(file) {
			return file
		}
	}
	return ""
}

// intactFor is [Build.besideLibrary] for a command. The scripts of the corpus's other commands are not the library either.
func (b *Build) intactFor(c Command) map[string]bool {
	words := slices.Concat(b.builder.allCommands(&b.recipe), b.wordsFor(Command{}))
	return b.besideLibrary(slices.Concat(b.builder.namedPaths(words, b.builder.Folder()), b.builder.namedPaths(c.Run, c.folder(b.builder))))
}

// intactScript returns a glob for what a command names, or else its build, and what its control run left intact. It may be "".
func (b *Build) intactScript(c Command) string {
	intact, named := b.intactFor(c), b.builder.namedPaths(c.Run, c.folder(b.builder))
	if len(b.controlBuilt) > 0 {
		named = append(named, b.builder.namedPaths(b.decoder.Build, b.builder.Folder())...)
	}
	for _, name := range named {
		if found := b.firstInCheckout(name, func(file string) bool { return intact[file] }); found == "src/"+name {
			return name
		} else if found != "" {
			return name + "/**"
		}
	}
	return ""
}
