package manifest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/internal/portable"
	"github.com/icecore-dev/icecore/internal/placeholder"
	"github.com/icecore-dev/icecore/internal/version"
)

// TodaysDecoder is the name of [decoder] wherever a reader is named.
const TodaysDecoder = "decoder"

// Reader is another implementation of the format. Its keys mean what those of
// [Decoder] do, and have the same defaults.
type Reader struct {
	Build            []string          `toml:"build" json:"build"`
	Run              []string          `toml:"run" json:"run"`
	Protocol         Protocol          `toml:"protocol" json:"protocol"`
	Timeout          Duration          `toml:"timeout" json:"timeout"`
	StartTimeout     Duration          `toml:"start_timeout" json:"start_timeout"`
	Jobs             int               `toml:"jobs" json:"jobs"`
	Env              map[string]string `toml:"env" json:"env"`
	PassEnv          []string          `toml:"pass_env" json:"pass_env,omitempty"`
	Overlay          []string          `toml:"overlay" json:"overlay,omitempty"`
	SelfContained    []string          `toml:"self_contained" json:"self_contained,omitempty"`
	MaxOutput        Size              `toml:"max_output" json:"max_output"`
	RefusalExitCodes []int             `toml:"refusal_exit_codes" json:"refusal_exit_codes"`
	CrashPatterns    []string          `toml:"crash_patterns" json:"crash_patterns"`
	// Bazel is the label of the target that takes the place of the build command.
	Bazel string `toml:"bazel" json:"bazel"`
}

// ReaderNames returns [TodaysDecoder], and then the other readers in order.
func (s *Settings) ReaderNames() []string {
	return append([]string{TodaysDecoder}, slices.Sorted(maps.Keys(s.Readers))...)
}

// DecoderOf returns how to build and run one of [Settings.ReaderNames], with the
// defaults filled in. What counts of a value is the same for all readers.
func (s *Settings) DecoderOf(reader string) Decoder {
	r, ok := s.Readers[reader]
	if !ok {
		return s.Decoder
	}
	d := Decoder{
		Build: r.Build, Run: r.Run, Protocol: r.Protocol, Timeout: r.Timeout, StartTimeout: r.StartTimeout, Jobs: r.Jobs,
		Env: r.Env, MaxOutput: r.MaxOutput, RefusalExitCodes: r.RefusalExitCodes, CrashPatterns: r.CrashPatterns,
		PassEnv: r.PassEnv, Overlay: r.Overlay, SelfContained: r.SelfContained,
		Values: s.Decoder.Values, Ignore: s.Decoder.Ignore, Messages: MessagesIgnore,
	}
	d.fillDefaults()
	return d
}

// Writer is a named command that writes a sample to {out}.
type Writer struct {
	Run []string `toml:"run" json:"run"`
	// Path is the fixture's place in the recorded area. The default is "{release}/NAME".
	Path string `toml:"path" json:"path"`
	// Area names the recorded area, in a corpus that has several.
	Area string `toml:"area" json:"area"`
	// Since and Until are the first and the last release that can write the sample.
	Since string `toml:"since" json:"since"`
	Until string `toml:"until" json:"until"`
	// ReadSince is the first release that must read today's sample. The default is Since.
	ReadSince string `toml:"read_since" json:"read_since"`
	// Value names a file in the corpus folder with the value that today's sample must have.
	Value string `toml:"value" json:"value"`
	// Values is [ValuesIgnore] for a sample whose content varies, and otherwise empty.
	Values Values `toml:"values" json:"values"`
	// By names the reader whose implementation writes the sample. It never runs at a release.
	By string `toml:"by" json:"by"`
	// InCheck is false for a writer that runs only with --forward; see [Writer.RunsInCheck].
	InCheck *bool `toml:"in_check" json:"in_check"`
	// Each says that {out} is a folder, and that each file in it is a fixture.
	Each    bool     `toml:"each" json:"each"`
	Timeout Duration `toml:"timeout" json:"timeout"`
	// Reproducible is false for a writer whose bytes vary.
	Reproducible *bool `toml:"reproducible" json:"reproducible"`
	// Invalid is true, or has globs of names below {out}, for samples that a decoder may refuse.
	Invalid any `toml:"invalid" json:"invalid,omitempty"`
}

// Packages says how to install a release that is a package.
type Packages struct {
	// URL is a package URL with {release} in it.
	URL string `toml:"url" json:"url"`
	// Install runs in an empty folder, which then is {src}.
	Install []string `toml:"install" json:"install"`
	// Lock names the files in that folder which the corpus keeps for each release.
	Lock []string `toml:"lock" json:"lock"`
}

// Forward says who must read what today's build writes.
type Forward struct {
	Releases *ForwardReleases `toml:"releases" json:"releases"`
	Readers  []string         `toml:"readers" json:"readers"`
	// ReturnTrip is false to leave the return trips out; see [Forward.ReturnsTrips].
	ReturnTrip *bool `toml:"return_trip" json:"return_trip"`
	// UpgradeSince is the first release at which upgrade paths start. The default is the oldest of Releases.
	UpgradeSince string `toml:"upgrade_since" json:"upgrade_since"`
}

// ForwardReleases selects the tags that match Tags or, without it, the declared
// releases: the Last few, or all from Since on.
type ForwardReleases struct {
	Tags  string `toml:"tags" json:"tags"`
	Last  int    `toml:"last" json:"last"`
	Since string `toml:"since" json:"since"`
	// Prereleases also selects alphas, release candidates and the like.
	Prereleases bool `toml:"prereleases" json:"prereleases"`
}

// programName keeps the name of a reader or writer usable in paths and Bazel labels.
var programName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.+-]{0,63}$`)

func (c *checker) names(kind string, names []string) {
	for i, name := range names {
		c.in(kind+"s", name)
		c.need(programName.MatchString(name) && portable.Check(name) == nil, "", "%q is not a valid name for a %s; use up to 64 letters, digits, dots, hyphens and underscores, in a name that Windows allows for a file", name, kind)
		c.need(!slices.ContainsFunc(names[:i], func(n string) bool { return strings.EqualFold(n, name) }), "", "the name %q is taken by another %s, and case does not count", name, kind)
	}
}

func (s *Settings) checkReaders(c *checker) {
	c.names("reader", s.ReaderNames())
	for _, name := range s.ReaderNames()[1:] {
		d := s.DecoderOf(name)
		d.check(c, "readers", name)
		c.fail("run", placeholder.CheckCommand(d.Run, "{}"))
		c.fail("build", placeholder.CheckCommand(d.Build))
	}
}

func (s *Settings) checkWriters(c *checker) {
	names := slices.Sorted(maps.Keys(s.Writers))
	c.names("writer", names)
	scheme := version.SchemeOf(cmp.Or(s.Packages, new(Packages)).URL)
	for _, name := range names {
		w := s.Writers[name]
		c.in("writers", name)
		c.need(len(w.Run) > 0 && w.Run[0] != "", "run", `the writer %q needs run, its command as a list, such as ["{bin}", "write", "{out}"]`, name)
		w.checkSample(c, s)
		c.fail("run", placeholder.CheckCommand(w.Run, "{out}", "{seed}"))
		c.fail("path", placeholder.CheckName(strings.ReplaceAll(w.Path, "{release}", "")))
		c.need(cmp.Or(w.Timeout, "1s").Value() > 0, "timeout", `timeout is %q; write a time with its unit, such as "10s"`, w.Timeout)
		c.need(w.Area == "" || s.Areas[w.Area].Kind == Recorded, "area", "area is %q, which is not a recorded area", w.Area)
		w.checkInvalid(c)
		order, sure := scheme.Compare(w.Since, w.Until)
		c.need(!sure || order <= 0, "since", "since is %q, which comes after until, so the writer %q would never run", w.Since, name)
		if w.Path != "" {
			c.fail("path", portable.Inside(w.Path))
			c.need(strings.Contains(w.Path, "{release}"), "path", "path needs {release}, or all releases would write to one place")
		}
	}
	if p := s.Packages; p != nil {
		c.in("packages")
		c.need(strings.HasPrefix(p.URL, "pkg:") && strings.Contains(p.URL, "{release}"), "url", `url is %q; write a package URL with {release} in it, such as "pkg:npm/yjs@{release}"`, p.URL)
		sample := strings.ReplaceAll(p.URL, "{release}", "1")
		c.fail("url", cmp.Or(CheckPackageURL(sample), placeholder.CheckName(sample)))
		c.fail("install", placeholder.CheckCommand(p.Install))
		c.need(len(p.Install) > 0 && p.Install[0] != "", "install", "[packages] needs install, the command that installs {release} into {src}")
		for _, name := range p.Lock {
			c.fail("lock", portable.Inside(name))
		}
	}
}

func (s *Settings) checkForward(c *checker) {
	f := s.Forward
	if f == nil {
		return
	}
	c.in("forward")
	c.need(f.Releases != nil || len(f.Readers) > 0, "releases", `[forward] needs releases, such as { tags = "v*", last = 3 }, or readers`)
	if r := f.Releases; r != nil {
		c.need(r.Last >= 0, "releases", "last must be 1 or more")
		c.need(r.Last == 0 || r.Since == "", "releases", "releases has both last and since; keep one")
		c.need(doublestar.ValidatePattern(r.Tags), "releases", "tags is %q, which is not a valid glob", r.Tags)
		c.choices("releases", r.Tags)
	}
	for _, name := range f.Readers {
		_, declared := s.Readers[name]
		c.need(declared, "readers", "readers has %q, but there is no [readers.%s]", name, name)
	}
	c.need(f.UpgradeSince == "" || f.Releases != nil, "upgrade_since",
		`upgrade_since needs releases, such as { tags = "v*", last = 3 }, which says what counts as a release`)
}
