package drift

import (
	"path"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/git"
	"github.com/icecore-dev/icecore/verifier/internal/history"
)

// own is a set of a fixture's files.
type own int

const (
	ownBytes own = 1 << iota
	ownEntry
	// ownSnapshot goes only with ownEntry.
	ownSnapshot
)

var literal = strings.NewReplacer("[", `\[`, "]", `\]`).Replace

// restore returns the advice to take a fixture's files back from a sighting.
func (t Today) restore(from history.Sighting, fixture string, which own) string {
	commit, entry := git.Short(from.Commit), manifest.EntryFile(fixture)
	if from.Dir != t.Place {
		return "take the files of " + report.Command(fixture) + " back from the folder " + report.Command(from.Dir) + " of commit " + commit
	}
	words := []string{"git", "restore", "--source", commit, "--"}
	if which&ownBytes != 0 && from.Entry.Retired == "" {
		words = append(words, literal(path.Join(t.Dir, fixture)))
	}
	if stem := literal(path.Join(t.Dir, strings.TrimSuffix(entry, "toml"))); which&ownSnapshot != 0 {
		// The snapshot may have either name, or none. A second dot marks another fixture's.
		words = append(words, stem+"*", ":(exclude)"+stem+"*.*")
	} else if which&ownEntry != 0 {
		words = append(words, stem+"toml")
	}
	return report.Command(words...)
}

// RestoreBytes returns the advice to take a fixture's pinned bytes from the commit
// that froze them, or "" if the past has none.
func RestoreBytes(today Today, past *history.Past, fixture string) string {
	sightings := past.Fixtures[fixture]
	at := slices.IndexFunc(sightings, func(s history.Sighting) bool { return s.Entry.SHA256 == today.Entries[fixture].SHA256 })
	if at < 0 {
		return ""
	}
	return today.restore(sightings[at], fixture, ownBytes)
}
