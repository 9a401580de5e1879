package release

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// This file is the second rule: today's scripts come to the release, and never the reverse.
// Its trees have the paths of a build's folder, in which the checkout is src.

// corpusCopy returns the path of {corpus} in a checkout. It lies beside the release's own
// corpus folder, which stays as it was released, since relative paths start there.
// A corpus at the top of the project is the checkout itself, since a copy would have all of today's code.
func (b *Builder) corpusCopy(r Release) string {
	if b.Folder() == "." && r.Commit != "" && git.IsTop(b.root) && resolved(b.Repo.Root) == resolved(b.root) {
		return "."
	}
	return path.Join(path.Dir(b.Folder()), ".icecore-corpus")
}

// listToday returns the files of the working tree, without those that git ignores.
func (b *Builder) listToday(ctx context.Context) (names []string, err error) {
	if git.IsTop(b.root) {
		repo, err := git.Open(ctx, b.root)
		if err != nil {
			return nil, err
		}
		defer repo.Close()
		if names, err = repo.WorkingFiles(ctx); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(names, path.Join(b.Folder(), manifest.SettingsFile)) { // Git does not list this corpus.
		err = fs.WalkDir(os.DirFS(b.root), b.Folder(), func(name string, item fs.DirEntry, err error) error {
			installed := err == nil && item.IsDir() && (item.Name() == "node_modules" || item.Name() == "__pycache__" ||
				name != b.Folder() && inVirtualEnvironment(filepath.Join(b.root, name)))
			if installed || err == nil && item.IsDir() && b.isStored(name) {
				return fs.SkipDir
			} else if err == nil && !item.IsDir() {
				names = append(names, name)
			}
			return err
		})
	}
	return slices.DeleteFunc(names, b.isStored), err
}

// isStored reports whether a path of the working tree is one that icecore writes in the corpus.
func (b *Builder) isStored(name string) bool {
	below, ok := cutFolder(name, b.Folder())
	_, inArea := b.corpus.Settings.AreaOf(below)
	top, _, _ := strings.Cut(below, "/")
	return ok && (inArea || top == manifest.EntriesDir || below == manifest.SettingsFile || below == "BUILD.bazel")
}

// inCorpusFolder reports whether a path lies in the corpus's own folder. A corpus at the top of the project has none.
func (b *Builder) inCorpusFolder(name string) bool {
	_, inside := cutFolder(name, b.Folder())
	return inside && b.Folder() != "."
}

// cutFolder returns a path relative to a folder, and whether it is that folder or lies below it.
func cutFolder(name, folder string) (string, bool) {
	if folder == "." {
		return name, true
	} else if name == folder {
		return ".", true
	}
	return strings.CutPrefix(name, folder+"/")
}

// todaysFiles returns today's file or folder at one path, as it is to lie at another in a checkout.
func (b *Builder) todaysFiles(from, to string) tree {
	files := tree{}
	for _, name := range b.today {
		if below, ok := cutFolder(name, from); ok {
			b.addTodaysFile(files, name, path.Join(to, below))
		}
	}
	return files
}

func (b *Builder) addTodaysFile(files tree, name, to string) {
	full := filepath.Join(b.root, name)
	if info, err := os.Lstat(full); err != nil || info.IsDir() { // It was deleted, or is a submodule.
		return
	}
	f, _ := describe(full)
	if filepath.IsAbs(f.target) && b.inWorkingTree(f.target) {
		f.target, _ = filepath.Rel(filepath.Dir(full), resolved(f.target))
	}
	files["src/"+to] = f
}

// corpusFiles returns the copy of today's corpus. If that is the checkout, it has only the files that some words name.
func (b *Builder) corpusFiles(r Release, words []string) tree {
	if to := b.corpusCopy(r); to != "." {
		return tree{"src/" + to: {mode: fs.ModeDir}}.with(b.todaysFiles(b.Folder(), to))
	}
	files := tree{}
	for _, word := range splitWords(words) {
		if _, name, ok := strings.Cut(word, "{corpus}/"); ok && slices.Contains(b.today, path.Clean(name)) {
			b.addTodaysFile(files, path.Clean(name), path.Clean(name))
		}
	}
	return files
}

// overlayFiles returns the files that the globs of overlay match.
func (b *Builder) overlayFiles(globs []string) (tree, error) {
	files := tree{}
	for _, glob := range globs {
		matches, _ := doublestar.Glob(os.DirFS(b.root), path.Clean(glob)) // The settings have only valid globs.
		if len(matches) == 0 {
			return nil, fault.Invalid.Errorf("overlay has %q, which matches no file below %s; "+
				"write it from the top of the working tree, as in overlay = [\"tools/dump*.mjs\"]", glob, b.root)
		}
		for _, name := range slices.DeleteFunc(matches, b.isStored) {
			b.addTodaysFile(files, name, name)
			maps.Copy(files, b.todaysFiles(name, name))
		}
	}
	return files, nil
}

// lackingFiles returns today's files at those of the paths that a release does not have.
func (b *Builder) lackingFiles(paths []string, has func(name string) bool) tree {
	files := tree{}
	for _, name := range paths {
		if found := b.todaysFiles(name, name); len(found) > 0 && !has(name) {
			maps.Copy(files, found)
		}
	}
	return files
}

// namedPaths returns the paths in a checkout that a command's words may stand for, if it starts in dir.
func (b *Builder) namedPaths(command []string, dir string) (paths []string) {
	for _, word := range splitWords(command) {
		_, fromTop, isSrc := strings.Cut(word, "{src}/")
		_, fromCorpus, isCorpus := strings.Cut(word, "{corpus}/")
		switch {
		case isSrc:
			paths = append(paths, path.Clean(fromTop))
		case isCorpus && strings.HasPrefix(path.Clean(fromCorpus), "../"):
			paths = append(paths, path.Join(b.Folder(), fromCorpus))
		case isCorpus: // A link in the corpus names its target.
			name := path.Join(b.Folder(), fromCorpus)
			if target, _ := filepath.Rel(b.root, resolved(filepath.Join(b.root, name))); filepath.ToSlash(target) != name {
				paths = append(paths, filepath.ToSlash(target))
			}
		case !filepath.IsAbs(word):
			paths = append(paths, path.Join(dir, word))
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool { return name == "." || !filepath.IsLocal(name) })
}

// splitWords returns the arguments, and the pieces of each that could be paths in a script.
func splitWords(args []string) (words []string) {
	for _, arg := range args {
		pieces := strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`=:;,<>|&()", r) })
		if len(pieces) > 1 {
			words = append(words, arg) // A path can have spaces.
		}
		words = append(words, pieces...)
	}
	return words
}

// mentions reports whether any word has any of the placeholders.
func mentions(words []string, placeholders ...string) bool {
	text := strings.Join(words, " ")
	return slices.ContainsFunc(placeholders, func(placeholder string) bool { return strings.Contains(text, placeholder) })
}
