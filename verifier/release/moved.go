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
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/remedy"
	"github.com/icecore-dev/icecore/internal/result"
)

// checkMoved returns an error if a file that is copied for a command is no new script, but today's version of
// the release's own code. It counts as that if the release has a file of the same name, which is gone
// today, and it still has a third of that file's words.
func (b *Build) checkMoved(ctx context.Context, c Command) error {
	copied := map[string]string{}
	for _, name := range b.standIns(c) {
		name = strings.TrimPrefix(name, "src/")
		if _, inCorpus := cutFolder(name, b.builder.Folder()); !inCorpus || b.builder.Folder() == "." {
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
		doubt := result.Doubtf("at the release %s, %s (`%s`) would use today's %s, which seems to be the release's %s in a new place",
			b.Release, c.Name, plain.Command(c.Run...), todays, old)
		return notReached{error: doubt.With(remedy.Do(fmt.Sprintf(
			"name the old place with build = [...] or run = [...] in [releases.%q] or in a writer with until = %[1]q, "+
				"or, if today's file is meant, add overlay = [%q] to [decoder]", b.Name, todays)))}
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
