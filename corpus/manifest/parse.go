package manifest

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/internal/portable"
	"github.com/icecore-dev/icecore/corpus/internal/tomlfile"
	"github.com/icecore-dev/icecore/internal/placeholder"
)

// ParseSettings reads the content of a corpus.toml. The name is for messages.
func ParseSettings(name string, data []byte) (*Settings, error) {
	file, err := tomlfile.New(name, data)
	if err != nil {
		return nil, err
	}
	// A newer format has keys that are unknown here. Blaming those would mislead.
	var version struct {
		Format int `toml:"format"`
	}
	file.Peek(&version)
	if version.Format > NewestFormat() {
		return nil, file.Errorf([]string{"format"}, "format = %d is newer than this icecore, which reads format %d; upgrade icecore", version.Format, NewestFormat())
	}
	return parse(name, data, func(s *Settings, c *checker) {
		s.fillDefaults()
		s.check(c)
	})
}

// parse decodes a stored file, and returns the first thing that check finds wrong with it.
func parse[T any](name string, data []byte, check func(*T, *checker)) (*T, error) {
	file, err := tomlfile.New(name, data)
	if err != nil {
		return nil, err
	}
	v, c := new(T), checker{file: file}
	if err := file.Decode(v); err != nil {
		return nil, err
	}
	check(v, &c)
	if c.err != nil {
		return nil, c.err
	}
	return v, nil
}

func (d *Decoder) fillDefaults() {
	d.Protocol = cmp.Or(d.Protocol, Exec)
	d.Timeout = cmp.Or(d.Timeout, "10s")
	d.StartTimeout = cmp.Or(d.StartTimeout, "30s")
	d.MaxOutput = cmp.Or(d.MaxOutput, "64MiB")
	d.Values = cmp.Or(d.Values, ValuesSnapshot)
	d.Messages = cmp.Or(d.Messages, MessagesHint)
	if d.RefusalExitCodes == nil {
		d.RefusalExitCodes = []int{1}
	}
}

func (s *Settings) fillDefaults() {
	s.Decoder.fillDefaults()
	if r := s.Roundtrip; r != nil {
		r.Compare = cmp.Or(r.Compare, CompareValues)
	}
	for name, r := range s.Releases {
		r.Commit = strings.ToLower(r.Commit)
		s.Releases[name] = r
	}
}

// checker keeps the first thing that is wrong with a file.
type checker struct {
	file  tomlfile.File
	table []string
	err   error
}

func (c *checker) in(table ...string) { c.table = table }

func (c *checker) fail(key string, err error) {
	if err != nil && c.err == nil {
		c.err = c.file.Errorf(append(slices.Clone(c.table), key), "%v", err)
	}
}

func (c *checker) need(ok bool, key, format string, args ...any) {
	if !ok {
		c.fail(key, fmt.Errorf(format, args...))
	}
}

var pointer = regexp.MustCompile(`^(/([^/~]|~[01])*)+$`)

func (c *checker) pointers(key string, list []string) {
	for _, p := range list {
		c.need(pointer.MatchString(p), key, `%s has %q, which is not a JSON pointer; write one like "/header/readAt"`, key, p)
	}
}

// maxChoices limits the alternatives that a glob's braces give, since a match may try each.
const maxChoices = 4096

func (c *checker) choices(key, glob string) {
	ways := 1
	for _, group := range strings.Split(glob, "{")[1:] {
		ways = min(ways*min(1+strings.Count(group, ","), maxChoices+1), maxChoices+1)
	}
	c.need(ways <= maxChoices, key, "%s has a glob whose braces give more choices than the limit of %d; split it", key, maxChoices)
}

func (s *Settings) check(c *checker) {
	c.need(s.Format >= 1, "format", "format = 1 is missing")
	c.need(s.ID != "", "id", "id is missing; it is any text that no other corpus of the repository has")
	s.Decoder.check(c, "decoder")
	s.checkValues(c)
	s.checkReaders(c)
	s.checkWriters(c)
	s.checkEdits(c)
	s.checkForward(c)
	if r := s.Roundtrip; r != nil {
		c.in("roundtrip")
		c.need(len(r.Run) > 0 || s.Decoder.Protocol == Worker, "run", "[roundtrip] needs run, the command that rewrites {} as {out}; only a worker can do without it")
		c.fail("compare", oneOf("compare", r.Compare, CompareValues, CompareBytes))
		c.need(r.Compare != CompareBytes || len(r.Ignore) == 0, "ignore", `ignore has no effect with compare = "bytes"`)
		c.pointers("ignore", r.Ignore)
	}
	if r := s.Policy.CoverReleases; r != nil {
		c.in("policy")
		c.need(r.Tags != "" && doublestar.ValidatePattern(r.Tags), "cover_releases", `cover_releases needs tags, a glob such as "v*"`)
		c.choices("cover_releases", r.Tags)
	}
	c.in("bazel")
	c.need(s.Bazel.Shards >= 0, "shards", "shards must not be negative")
	s.checkAreas(c)
	for _, name := range slices.Sorted(maps.Keys(s.Releases)) {
		s.Releases[name].check(c, name)
	}
	c.in("retired")
	for _, r := range s.Retired {
		c.need(r.Before != "" && strings.TrimSpace(r.Reason) != "", "reason",
			"[[retired]] needs before and a reason; `icecore retire --before` writes one")
	}
	c.in("waiver")
	for _, w := range s.Waivers {
		c.need(w.Subject != "" && strings.TrimSpace(w.Reason) != "", "reason", "a waiver needs a subject and a reason; `icecore waive` writes one")
	}
}

func (d *Decoder) check(c *checker, table ...string) {
	c.in(table...)
	c.need(len(d.Run) > 0 && d.Run[0] != "", "run", `[%s] needs run, its command as a list, such as ["mytool", "dump", "{}"]`, tomlfile.Key(table...))
	c.fail("protocol", oneOf("protocol", d.Protocol, Exec, Worker))
	c.need(d.Protocol != Worker || !slices.ContainsFunc(d.Run, func(arg string) bool { return strings.Contains(arg, "{}") }),
		"run", `run has {}, but a worker gets its fixtures as requests; drop {} or use protocol = "exec"`)
	c.fail("values", oneOf("values", d.Values, ValuesSnapshot, ValuesDigest, ValuesIgnore))
	c.fail("messages", oneOf("messages", d.Messages, MessagesHint, MessagesIgnore))
	c.need(d.Timeout.Value() > 0, "timeout", `timeout is %q; write a time with its unit, such as "10s"`, d.Timeout)
	c.need(d.StartTimeout.Value() > 0, "start_timeout", `start_timeout is %q; write a time with its unit, such as "30s"`, d.StartTimeout)
	c.need(d.MaxOutput.Value() > 0 && d.MaxOutput.Value() <= 1<<30, "max_output", `max_output is %q; write a size from "1KiB" to "1GiB", such as "64MiB"`, d.MaxOutput)
	c.need(d.Jobs >= 0 && d.Jobs <= 1024, "jobs", "jobs is %d; it must be from 1 to 1024, or 0 for one job per core", d.Jobs)
	c.pointers("ignore", d.Ignore)
	c.need(!slices.Contains(d.RefusalExitCodes, 0), "refusal_exit_codes", "refusal_exit_codes has 0, which always means readable")
	for _, pattern := range d.CrashPatterns {
		if _, err := regexp.Compile(pattern); err != nil {
			c.fail("crash_patterns", fmt.Errorf("crash_patterns: %w", err))
		}
	}
	for _, pattern := range d.PassEnv {
		_, err := path.Match(pattern, "")
		c.need(err == nil && pattern != "" && !strings.ContainsAny(pattern, "=$"), "pass_env",
			`pass_env has %q; write the name of a variable, or a pattern such as "MYLIB_*"`, pattern)
	}
	c.projectGlobs("overlay", d.Overlay)
	c.projectGlobs("self_contained", d.SelfContained)
	c.variables(d.Env)
}

func (c *checker) projectGlobs(key string, globs []string) {
	for _, glob := range globs {
		c.need(doublestar.ValidatePattern(glob) && filepath.IsLocal(glob) && !strings.Contains(glob, "{src}"), key,
			`%s has %q; write a glob that starts at the top of the working tree, such as "tools/dump*.mjs"`, key, glob)
	}
}

func (c *checker) variables(env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		c.need(name != "" && !strings.ContainsAny(name, "=\x00"), "env", "env has %q, which is not a valid variable name", name)
	}
}

func (s *Settings) checkAreas(c *checker) {
	names := slices.Sorted(maps.Keys(s.Areas))
	folded := make(map[string]string, len(names))
	for _, name := range names {
		folded[portable.Fold(name)] = name
	}
	for _, name := range names {
		c.in("areas", name)
		if err := checkAreaName(name, folded); err != nil {
			c.fail("", fmt.Errorf("area %q: %w", name, err))
		}
		area := s.Areas[name]
		c.fail("kind", oneOf("kind", area.Kind, Mined, Recorded, Derived))
		for _, glob := range area.Exclude {
			c.need(doublestar.ValidatePattern(glob), "exclude", "exclude has %q, which is not a valid glob", glob)
			c.choices("exclude", glob)
		}
	}
}

// checkAreaName takes all the areas' names, each under its case-folded form.
func checkAreaName(name string, areas map[string]string) error {
	if err := cmp.Or(portable.Inside(name), portable.Check(name)); err != nil {
		return err
	}
	folded := portable.Fold(name)
	if top, _, _ := strings.Cut(folded, "/"); top == EntriesDir || top == SettingsFile || strings.HasPrefix(top, ".icecore") {
		return errors.New("icecore keeps its own files under that name")
	}
	for at := folded; at != "."; at = path.Dir(at) {
		if other, ok := areas[at]; ok && other != name {
			return fmt.Errorf("it overlaps the area %q, and areas don't nest", other)
		}
	}
	return nil
}

func (r Release) check(c *checker, name string) {
	c.in("releases", name)
	c.need(name != "", "", "a release needs a name")
	c.need(r.Commit == "" || isObjectID(r.Commit), "commit", "commit is %q; it must be a full id of 40 or 64 hex digits", r.Commit)
	c.need(r.Package == "" || r.Commit == "", "package", "release %q has both package and commit; keep one", name)
	c.need(r.Package == "" || strings.HasPrefix(r.Package, "pkg:"), "package", `package is %q; write a package URL, such as "pkg:pypi/foo@1.2"`, r.Package)
	c.need(r.Tagged() || r.Package != "" || r.Commit != "", "tag", "release %q has tag = false, so it needs a commit", name)
	c.need(len(r.Install) == 0 || r.Commit == "", "install", "release %q has a commit, so it is not installed; use build", name)
	c.fail("install", placeholder.CheckCommand(r.Install))
	c.variables(r.Env)
	if r.Protocol != "" {
		c.fail("protocol", oneOf("protocol", r.Protocol, Exec, Worker))
	}
}

func isObjectID(s string) bool { return isHex(s, 40) || isHex(s, 64) }

func lowerHex(s string) string {
	if strings.ContainsAny(s, "ABCDEF") { // ToLower is slow to find that out among digits.
		return strings.ToLower(s)
	}
	return s
}

func isHex(s string, length int) bool {
	var buffer [32]byte
	_, err := hex.AppendDecode(buffer[:0], []byte(s))
	return err == nil && len(s) == length
}
