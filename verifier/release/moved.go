package release

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/icecore-dev/icecore/corpus/runner"
)

// checkMoved returns an error if a file that is copied for a command is not a new script, but today's version of
// a file that has moved since the release. It takes a file for moved if the release has one of the same name
// at a path that is gone today, and today's file keeps at least a third of that one's words.
func (b *Build) checkMoved(ctx context.Context, c Command) error {
	copied := map[string]string{}
	for _, name := range b.standIns(c) {
		name = strings.TrimPrefix(name, "src/")
		if !b.builder.inCorpusFolder(name) {
			copied[path.Base(name)] = name
		}
	}
	if len(copied) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(b.built)) {
		old, todays := strings.TrimPrefix(name, "src/"), copied[path.Base(name)]
		if todays == "" || outsideLibrary(name) || exists(filepath.Join(b.builder.root, old)) ||
			!b.builder.commitHas(ctx, b.Release, old) || !keepsWords(b.built[name].source, filepath.Join(b.builder.root, todays)) {
			continue
		}
		observed := fmt.Sprintf("would use today's %s, which seems to be the release's %s in a new place", todays, old)
		return b.refusal(c, observed, fmt.Sprintf(
			"name the old place with build = [...] or run = [...] in [releases.%q] or in a writer with until = %[1]q, "+
				"or, if today's file is meant, add overlay = [%q] to [decoder]", b.Name, todays))
	}
	return nil
}

func keepsWords(oldFile, newFile string) bool {
	old, kept := wordsOf(oldFile), wordsOf(newFile)
	maps.DeleteFunc(kept, func(word string, _ bool) bool { return !old[word] })
	return len(old) > 0 && 3*len(kept) >= len(old)
}

func wordsOf(name string) map[string]bool {
	words := map[string]bool{}
	for word := range bytes.FieldsFuncSeq(startOf(runner.Fixture{Path: name}), func(r rune) bool { return !unicode.IsLetter(r) }) {
		words[string(word)] = true
	}
	return words
}
