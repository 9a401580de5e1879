// Package manifest is the stored form of a corpus: its settings in corpus.toml,
// and one entry for each fixture.
//
// It parses, checks and formats those files. It never touches a disk, so the same
// code reads a working tree and a state in history. Every key here is stored by
// users, and keeps its meaning in all later versions.
package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	// SettingsFile is the file that makes a folder a corpus.
	SettingsFile = "corpus.toml"
	// EntriesDir is the folder of a corpus that holds entries and snapshots.
	EntriesDir = "entries"
)

// The stored formats after the first.
const (
	// Format2 adds [values], [readers], [writers], [packages], [forward] and known gaps.
	Format2 = 2
	// Format3 adds today's samples, [edits], and the names of the files in the record of a writer's run.
	Format3 = 3
)

// NewestFormat returns the newest stored format that this version reads.
func NewestFormat() int { return Format3 }

// Settings is the content of corpus.toml. [ParseSettings] fills in the defaults.
type Settings struct {
	// Format is the oldest format that icecore must know to open the corpus.
	Format int `toml:"format" json:"format"`
	// ID identifies the corpus in history, across moves.
	ID        string             `toml:"id" json:"id"`
	Decoder   Decoder            `toml:"decoder" json:"decoder"`
	Roundtrip *Roundtrip         `toml:"roundtrip" json:"roundtrip"`
	Policy    Policy             `toml:"policy" json:"policy"`
	Bazel     Bazel              `toml:"bazel" json:"bazel"`
	Areas     map[string]Area    `toml:"areas" json:"areas"`
	Releases  map[string]Release `toml:"releases" json:"releases"`
	Waivers   []Waiver           `toml:"waiver" json:"waiver"`
	Retired   []Retirement       `toml:"retired" json:"retired,omitempty"`
	Values    ValueRules         `toml:"values" json:"values"`
	Readers   map[string]Reader  `toml:"readers" json:"readers"`
	Writers   map[string]Writer  `toml:"writers" json:"writers"`
	Edits     map[string]Edit    `toml:"edits" json:"edits"`
	Packages  *Packages          `toml:"packages" json:"packages"`
	Forward   *Forward           `toml:"forward" json:"forward"`
}

// Decoder says how to build and run today's decoder, and what of its answer counts.
type Decoder struct {
	Build    []string `toml:"build" json:"build"`
	Run      []string `toml:"run" json:"run"`
	Protocol Protocol `toml:"protocol" json:"protocol"`
	// Timeout bounds the work on one fixture, and StartTimeout a worker's start.
	Timeout      Duration `toml:"timeout" json:"timeout"`
	StartTimeout Duration `toml:"start_timeout" json:"start_timeout"`
	// Jobs is the number of decoders at a time; 0 means one for each core.
	Jobs int               `toml:"jobs" json:"jobs"`
	Env  map[string]string `toml:"env" json:"env"`
	// PassEnv has patterns for the names of further variables that a release inherits.
	PassEnv []string `toml:"pass_env" json:"pass_env,omitempty"`
	// Overlay has globs for today's files that are copied over each release's checkout.
	Overlay []string `toml:"overlay" json:"overlay,omitempty"`
	// SelfContained has globs for a release's scripts or data that need no other code of the project.
	SelfContained []string `toml:"self_contained" json:"self_contained,omitempty"`
	// MaxOutput bounds each output stream of a program, and a worker's line.
	MaxOutput Size     `toml:"max_output" json:"max_output"`
	Values    Values   `toml:"values" json:"values"`
	Messages  Messages `toml:"messages" json:"messages"`
	// Ignore holds JSON pointers that are left out of a value. In them, * matches one
	// step and ** any number of steps.
	Ignore           []string `toml:"ignore" json:"ignore"`
	RefusalExitCodes []int    `toml:"refusal_exit_codes" json:"refusal_exit_codes"`
	// CrashPatterns holds regular expressions. Nil stands for the built-in ones,
	// which know the uncaught-exception traces of the common runtimes.
	CrashPatterns []string `toml:"crash_patterns" json:"crash_patterns"`
}

// Protocol is the way in which icecore talks to a decoder.
type Protocol string

const (
	// Exec starts the program once for each fixture.
	Exec Protocol = "exec"
	// Worker keeps the program running and exchanges JSON lines with it.
	Worker Protocol = "worker"
)

// Values says what an entry keeps of a decoded value.
type Values string

// The settings of values, from the one that keeps most to the one that keeps least.
const (
	ValuesSnapshot Values = "snapshot"
	ValuesDigest   Values = "digest"
	ValuesIgnore   Values = "ignore"
)

// Messages says whether the wording of a refusal is checked.
type Messages string

// The settings of messages.
const (
	MessagesHint   Messages = "hint"
	MessagesIgnore Messages = "ignore"
)

// Roundtrip rewrites each readable fixture and compares the result with it.
type Roundtrip struct {
	// Run is the command that rewrites a file. Without one, the worker is asked to.
	Run     []string `toml:"run" json:"run"`
	Ignore  []string `toml:"ignore" json:"ignore"`
	Compare Compare  `toml:"compare" json:"compare"`
}

// Compare says what a round trip must preserve.
type Compare string

// The settings of compare.
const (
	CompareValues Compare = "values"
	CompareBytes  Compare = "bytes"
)

// Policy is what the corpus as a whole must cover.
type Policy struct {
	// MainBranch names the main branch, where that is not main, master, trunk or develop.
	MainBranch      string         `toml:"main_branch" json:"main_branch"`
	RequireFeatures []string       `toml:"require_features" json:"require_features"`
	CoverReleases   *CoverReleases `toml:"cover_releases" json:"cover_releases"`
}

// CoverReleases demands a fixture for each tag that matches Tags, from Since on.
type CoverReleases struct {
	Tags  string `toml:"tags" json:"tags"`
	Since string `toml:"since" json:"since"`
	// Prereleases is false to leave pre-releases out.
	Prereleases *bool `toml:"prereleases" json:"prereleases"`
}

// Bazel holds what the Gazelle extension needs.
type Bazel struct {
	// Decoder is the label of the target that takes the place of the build command.
	Decoder string `toml:"decoder" json:"decoder"`
	Shards  int    `toml:"shards" json:"shards"`
}

// Area is a folder whose fixtures share one kind of provenance.
type Area struct {
	Kind Kind `toml:"kind" json:"kind"`
	// Exclude holds globs, relative to the area, of files that are not fixtures.
	Exclude []string `toml:"exclude" json:"exclude"`
	// SoleWitness accepts only a fixture that covers something which no other does.
	SoleWitness bool `toml:"sole_witness" json:"sole_witness"`
	// Permanent forbids any change of outcome, code or site.
	Permanent bool `toml:"permanent" json:"permanent"`
}

// Excludes reports whether the path, relative to the area, is not a fixture.
func (a Area) Excludes(path string) bool {
	for _, glob := range a.Exclude {
		if doublestar.MatchUnvalidated(glob, path) {
			return true
		}
	}
	return false
}

// Kind is a claim about where a fixture's bytes came from.
type Kind string

const (
	// Mined bytes were in the repository at a release.
	Mined Kind = "mined"
	// Recorded bytes were written by a release's own build.
	Recorded Kind = "recorded"
	// Derived bytes were made from another fixture, or taken from a named source.
	Derived Kind = "derived"
)

// Release pins a name that entries cite.
type Release struct {
	Commit string `toml:"commit" json:"commit"`
	// Tag is false for a release that has no tag; see [Release.Tagged].
	Tag *bool `toml:"tag" json:"tag"`
	// Package is the package URL of a release that has no commit.
	Package string `toml:"package" json:"package"`
	// Skip says why the release needs no fixture.
	Skip string `toml:"skip" json:"skip"`
	// Withdrawn says why nobody should roll back to the release.
	Withdrawn string `toml:"withdrawn" json:"withdrawn"`
	// Retired says why the release is no longer supported.
	Retired string `toml:"retired" json:"retired"`
	// OutOfOrder is true for a release that came before some with lower versions; see [Release.IsOutOfOrder].
	OutOfOrder *bool `toml:"out_of_order" json:"out_of_order,omitempty"`
	// Install replaces that of [Packages] at this release.
	Install []string `toml:"install" json:"install,omitempty"`
	// Env, Build, Run and Protocol replace the decoder's at this release.
	Env      map[string]string `toml:"env" json:"env,omitempty"`
	Build    []string          `toml:"build" json:"build"`
	Run      []string          `toml:"run" json:"run"`
	Protocol Protocol          `toml:"protocol" json:"protocol"`
}

// Tagged reports whether the release's name is that of a git tag.
func (r Release) Tagged() bool { return r.Package == "" && (r.Tag == nil || *r.Tag) }

// IsOutOfOrder reports whether the release's version overstates its place, as that of an old calendar tag may.
func (r Release) IsOutOfOrder() bool { return r.OutOfOrder != nil && *r.OutOfOrder }

// Pinned reports whether the release has a commit or a package.
func (r Release) Pinned() bool { return r.Commit != "" || r.Package != "" }

// Retirement ends the support of all versions before one that the corpus does not declare.
type Retirement struct {
	Before string `toml:"before" json:"before"`
	Reason string `toml:"reason" json:"reason"`
}

// Waiver excuses one exact finding of verify.
type Waiver struct {
	// Subject is what the finding is about: a fixture, a release or a setting.
	Subject string `toml:"subject" json:"subject"`
	Status  string `toml:"status" json:"status"`
	// Finding tells this finding from any later one on the same subject.
	Finding string `toml:"finding" json:"finding"`
	Reason  string `toml:"reason" json:"reason"`
}

// AreaOf returns the name of the area that holds a path of the corpus.
func (s *Settings) AreaOf(path string) (name string, ok bool) {
	for i := range len(path) {
		if path[i] == '/' {
			if _, ok := s.Areas[path[:i]]; ok {
				return path[:i], true
			}
		}
	}
	return "", false
}

// Duration is a length of time as the manifest has it, such as "10s".
type Duration string

// Value returns the length of time, or 0 if the text is not valid.
func (d Duration) Value() time.Duration {
	v, _ := time.ParseDuration(string(d))
	return v
}

// Size is a number of bytes as the manifest has it, such as "64MiB".
type Size string

// Value returns the number of bytes, or 0 if the text is not valid.
func (s Size) Value() int64 {
	for i, unit := range []string{"KiB", "MiB", "GiB"} {
		if digits, ok := strings.CutSuffix(string(s), unit); ok {
			if n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31); err == nil {
				return int64(n) << (10 * (i + 1))
			}
		}
	}
	return 0
}

// oneOf reports an error unless value is among the choices.
func oneOf[T ~string](key string, value T, choices ...T) error {
	quoted := make([]string, len(choices))
	for i, c := range choices {
		if c == value {
			return nil
		}
		quoted[i] = strconv.Quote(string(c))
	}
	if value == "" {
		return fmt.Errorf("%s is missing; it must be one of %s", key, strings.Join(quoted, ", "))
	}
	return fmt.Errorf("%s is %q; it must be one of %s", key, value, strings.Join(quoted, ", "))
}
