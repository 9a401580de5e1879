package manifest

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/internal/portable"
	"github.com/icecore-dev/icecore/corpus/internal/tomlfile"
)

// ReleasesDir is the folder of a corpus that holds the evidence about each release.
// Like a fixture, a file there is never changed or removed.
const ReleasesDir = EntriesDir + "/releases"

const writtenSuffix, lockedSuffix = ".written", ".locked"

// Written records that a writer ran at a release, and which fixtures hold its output.
type Written struct {
	Release string   `json:"release"`
	Writer  string   `json:"writer"`
	Command []string `json:"command"`
	// Fixtures includes those that an earlier release wrote with the same bytes.
	Fixtures []string `json:"fixtures"`
	// Files has the fixture for each name below {out}, for a writer with each. Format 2 lacks it.
	Files map[string]string `json:"files,omitempty"`
}

// storedWritten is the file of a [Written]. Files has pairs of a name and a fixture, since the
// time to decode a table grows with the square of its keys. Fixtures has only the others.
type storedWritten struct {
	Release  string     `toml:"release"`
	Writer   string     `toml:"writer"`
	Command  []string   `toml:"command"`
	Fixtures []string   `toml:"fixtures"`
	Files    [][]string `toml:"files"`
}

const (
	// MaxWrittenSize is the size of the largest record of a writer's run.
	MaxWrittenSize = 64 << 20
	// MaxLockSize is the size of the largest lock file.
	MaxLockSize = 32 << 20
)

// WrittenFile returns the path, in the corpus, of the record of a writer's run.
func WrittenFile(release, writer string) string {
	return ReleasesDir + "/" + url.QueryEscape(release) + "/" + writer + writtenSuffix
}

// LockedFile returns the path, in the corpus, of one of a package's lock files. The
// added ending keeps package managers and their bots from updating it.
func LockedFile(release, name string) string {
	return ReleasesDir + "/" + url.QueryEscape(release) + "/" + name + lockedSuffix
}

// IsWrittenFile reports whether a path in the corpus is one that [WrittenFile] returns.
func IsWrittenFile(name string) bool {
	return strings.HasPrefix(name, ReleasesDir+"/") && strings.HasSuffix(name, writtenSuffix)
}

// IsLockedFile reports whether a path in the corpus is one that [LockedFile] returns.
func IsLockedFile(name string) bool {
	return strings.HasPrefix(name, ReleasesDir+"/") && strings.HasSuffix(name, lockedSuffix)
}

// ParseWritten reads the record of a writer's run. The name is for messages.
func ParseWritten(name string, data []byte) (*Written, error) {
	file, stored := tomlfile.File{Name: name, Text: data}, decodeInPieces(data)
	if stored == nil {
		var err error
		if file, err = tomlfile.NewLarge(name, data, MaxWrittenSize); err != nil {
			return nil, err
		}
		stored = new(storedWritten)
		if err := file.Decode(stored); err != nil {
			return nil, err
		}
	}
	c := checker{file: file}
	c.need(stored.Release != "" && stored.Writer != "", "release",
		"the record needs release and writer; restore it from version control")
	w := &Written{Release: stored.Release, Writer: stored.Writer, Command: stored.Command, Fixtures: stored.Fixtures}
	if len(stored.Files) > 0 {
		w.Files = make(map[string]string, len(stored.Files))
		for _, pair := range stored.Files {
			if c.need(len(pair) == 2, "files", "each item of files must be a name and a fixture"); c.err != nil {
				return nil, c.err
			}
			c.fail("files", portable.Inside(pair[0]))
			w.Files[pair[0]], w.Fixtures = pair[1], append(w.Fixtures, pair[1])
		}
		slices.Sort(w.Fixtures)
		w.Fixtures = slices.Compact(w.Fixtures)
	}
	for _, fixture := range w.Fixtures {
		c.fail("fixtures", portable.Inside(fixture))
	}
	if c.err != nil {
		return nil, c.err
	}
	return w, nil
}

// decodeInPieces decodes a long record with little memory. It returns nil unless the record is valid
// and laid out as [Written.Marshal] leaves it.
func decodeInPieces(data []byte) (stored *storedWritten) {
	var files [][]string
	for _, piece := range tomlfile.Split(data, "files", MaxWrittenSize) {
		var err error
		if stored, err = parse("", piece, func(*storedWritten, *checker) {}); err != nil {
			return nil
		}
		files = append(files, stored.Files...)
		stored.Files = files
	}
	return stored
}

// Format returns the oldest stored format that has all the keys which the record uses.
func (w *Written) Format() int {
	if len(w.Files) > 0 {
		return Format3
	}
	return Format2
}

// Marshal returns the content of the record's file.
func (w *Written) Marshal() []byte {
	var files strings.Builder
	named := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		named[w.Files[name]] = true
		fmt.Fprintf(&files, "  [%s, %s],\n", tomlfile.Quote(name), tomlfile.Quote(w.Files[name]))
	}
	var p tomlfile.Pairs
	p.String("release", w.Release)
	p.String("writer", w.Writer)
	p.List("command", w.Command)
	p.List("fixtures", slices.DeleteFunc(slices.Clone(w.Fixtures), func(fixture string) bool { return named[fixture] }))
	if len(w.Files) > 0 {
		p.Raw("files", "[\n"+files.String()+"]")
	}
	return []byte(p.Text())
}

// ReleaseInFileName returns a release's name as it appears in the name of a fixture.
func ReleaseInFileName(release string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\<>:"|?* `, r) {
			return '-'
		}
		return r
	}, release)
}

// JournalEndings returns the endings of the files in which databases keep data that the main
// file lacks: SQLite's write-ahead log and rollback journal, and DuckDB's write-ahead log.
func JournalEndings() []string { return []string{"-wal", "-journal", ".wal"} }
