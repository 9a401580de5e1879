package release

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// This file decides which of a release's files a control run spoils.

// spoiledText replaces a release's files. It is a syntax error in any language.
const spoiledText = ") \" icecore spoiled this file for a control run\n"

// projectFiles describe a project to its build tool, and have none of its code.
var projectFiles = strings.Fields("go.mod go.sum go.work Cargo.toml Cargo.lock package-lock.json pom.xml pyproject.toml")

// settingFiles are read before any code runs, as hidden files such as .python-version are. They stay intact, since
// otherwise every command would fail, or would pass the release's package over and take an installed one.
var settingFiles = strings.Fields("package.json pyvenv.cfg DESCRIPTION package.rds pkgIndex.tcl")

// spoil returns the tree with the release's own files unusable, except those in intact. They keep their
// names, since a missing module would let a program fall back on an installed one. They keep their times,
// since a tool such as make would otherwise fail on rebuilding what the command does not use.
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
			if f.source, f.text = "", spoiledText; f.size == int64(len(f.text)) {
				f.text += "\n" // With the same size and time, [tree.sync] would take it for the intact file.
			}
			f.size = int64(len(f.text))
			spoiled[name] = f
		}
	}
	return spoiled
}
