package git

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/fault"
)

// Tag is a name for a commit.
type Tag struct{ Name, Commit string }

// Tags returns the commit that each tag peels to. It leaves out tags of other
// objects, and never takes a branch for a tag.
func (r *Repo) Tags(ctx context.Context) (map[string]string, error) {
	out, err := r.run(ctx, nil, "for-each-ref", "--format=%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname)", "refs/tags/")
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for line := range strings.Lines(out) {
		words := strings.Split(strings.TrimRight(line, " \n"), " ")
		kind, id := words[len(words)-2], words[len(words)-1]
		if kind == "tag" { // A tag of a tag.
			if id, err = r.Resolve(ctx, id); errors.Is(err, ErrUnknown) {
				continue
			} else if err != nil {
				return nil, err
			}
		} else if kind != "commit" {
			continue
		}
		tags[strings.TrimPrefix(words[0], "refs/tags/")] = id
	}
	return tags, nil
}

// MatchTag reports whether a glob matches a tag's name. As in `git tag --list`,
// * matches a slash too.
func MatchTag(glob, name string) bool {
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x01") }
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(flat(glob), flat(name))
}

// Releases returns the tags that match a glob, in the order of [Repo.Order].
func (r *Repo) Releases(ctx context.Context, glob string) ([]Tag, error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, fault.Invalid.Errorf("%q is no glob", glob)
	}
	all, err := r.Tags(ctx)
	if err != nil {
		return nil, err
	}
	var tags []Tag
	for name, commit := range all {
		if MatchTag(glob, name) {
			tags = append(tags, Tag{name, commit})
		}
	}
	return tags, r.Order(ctx, tags)
}

// Order sorts releases, oldest first. If every name is a version behind the same
// prefix, that is by version. Otherwise it is by history: an ancestor first, and
// else the earlier commit.
func (r *Repo) Order(ctx context.Context, tags []Tag) error {
	slices.SortFunc(tags, func(a, b Tag) int { return cmp.Compare(a.Name, b.Name) })
	place := map[string]int{}
	if slices.ContainsFunc(tags[min(1, len(tags)):], func(t Tag) bool { _, ok := CompareVersions(tags[0].Name, t.Name); return !ok }) {
		var tips []string
		for _, t := range tags {
			tips = append(tips, t.Commit)
		}
		commits, err := r.Commits(ctx, Range{Tips: tips})
		if err != nil {
			return err
		}
		for i, c := range commits {
			place[c.ID] = i
		}
	}
	slices.SortStableFunc(tags, func(a, b Tag) int {
		byVersion, _ := CompareVersions(a.Name, b.Name)
		return cmp.Or(place[a.Commit]-place[b.Commit], byVersion)
	})
	return nil
}

// CompareVersions compares two names such as "lib/v1.9" and "lib/v1.10.0-rc.1".
// It fails unless both are versions behind the same prefix.
func CompareVersions(a, b string) (order int, ok bool) {
	prefixA, versionA := splitVersion(a)
	prefixB, versionB := splitVersion(b)
	if versionA == nil || versionB == nil || prefixA != prefixB {
		return 0, false
	}
	return versionA.Compare(versionB), true
}

// numbered is a prerelease such as "-rc10" or "b2", whose number semver would compare as text.
var numbered = regexp.MustCompile(`(?i)(\d)[-.]?(a|alpha|b|beta|m|pre|rc)0*(\d+)$`)

func splitVersion(name string) (prefix string, version *semver.Version) {
	last := strings.LastIndexByte(name, '/') + 1
	digit := strings.IndexFunc(name[last:], unicode.IsDigit)
	if digit < 0 {
		return "", nil
	}
	version, _ = semver.NewVersion(numbered.ReplaceAllString(name[last+digit:], "$1-$2.$3"))
	return strings.TrimSuffix(name[:last+digit], "v"), version
}
