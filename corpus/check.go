package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/internal/judge"
	"github.com/icecore-dev/icecore/corpus/internal/parallel"
	"github.com/icecore-dev/icecore/corpus/internal/pin"
	"github.com/icecore-dev/icecore/corpus/internal/value"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/decoder"
)

// maxErrors is how many bad entries a report names.
const maxErrors = 20

// Progress is told that one more of total fixtures is done. Calls may overlap.
type Progress func(total int)

func (p Progress) step(total int) {
	if p != nil {
		p(total)
	}
}

// CheckOptions say how much of a corpus to check.
type CheckOptions struct {
	// Runner runs the decoder. Without one, only the bytes are checked.
	Runner *runner.Runner
	// Run is a glob. Only fixtures whose path, name or folder matches it are
	// checked, and the policy is not.
	Run string
	// Only lists fixtures to check on their own, reading no other's files. That
	// leaves out same_value_as, unlisted files and the policy.
	Only []string
	// KeepEntries puts each fixture's entry into its result.
	KeepEntries bool
	Progress    Progress
}

// Check proves pins, verdicts, round trips and the policy. It writes nothing in
// the corpus. An error means that it could not finish; a bad entry does not stop
// it, and is among the report's errors.
func (c *Corpus) Check(ctx context.Context, opts CheckOptions) (*report.Report, error) {
	places, err := c.selectPlaces(opts)
	if err != nil {
		return nil, err
	}
	// Twice the decoders, so that the next fixtures are pinned while those work.
	jobs := runtime.GOMAXPROCS(0)
	if opts.Runner != nil {
		jobs = 2 * opts.Runner.Jobs()
	}
	k := checker{Corpus: c, opts: opts}
	hashers, tallies := make([]pin.Hasher, jobs), make([]tally, jobs)
	results, bad := make([]report.Result, len(places)), make([]error, len(places))
	err = parallel.Each(ctx, len(places), jobs, func(ctx context.Context, job, i int) (err error) {
		defer opts.Progress.step(len(places))
		at := places[i]
		var e *manifest.Entry
		if at.listed {
			if e, err = k.readEntry(at.path); fault.Of(err) == fault.Invalid {
				bad[i] = err
				return nil
			} else if err != nil {
				return err
			}
		}
		r := &results[i]
		*r, err = k.check(ctx, &hashers[job], &tallies[job], at, e)
		r.Corpus, r.Path = c.Name, at.path
		if opts.KeepEntries {
			r.Entry = e
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	rep := &report.Report{Command: "check", Results: slices.DeleteFunc(results, func(r report.Result) bool { return r.Status == "" })}
	bad = slices.DeleteFunc(bad, func(err error) bool { return err == nil })
	for _, err := range bad[:min(len(bad), maxErrors)] {
		rep.Fail(c.Name, err)
	}
	if len(bad) > maxErrors {
		rep.Fail(c.Name, fault.Invalid.Errorf("%d more entries are bad", len(bad)-maxErrors))
	}
	if opts.Run == "" && opts.Only == nil && len(bad) == 0 {
		c.judgeWhole(rep, tallies, opts.Runner != nil)
	} else if opts.Run != "" && len(rep.Results) > 0 && !slices.ContainsFunc(rep.Results, func(r report.Result) bool { return r.Status != report.Retired }) {
		rep.Warn(c.Name, "only retired fixtures match, so the decoder was not asked")
	}
	return rep, nil
}

func (c *Corpus) selectPlaces(opts CheckOptions) ([]place, error) {
	if opts.Only != nil {
		places := make([]place, len(opts.Only))
		for i, fixture := range opts.Only {
			var err error
			if places[i], err = c.locate(fixture); err != nil {
				return nil, err
			}
		}
		return places, nil
	}
	if !doublestar.ValidatePattern(opts.Run) {
		return nil, fault.Invalid.Errorf("%q is no glob", opts.Run)
	}
	places, err := c.scan()
	if opts.Run == "" {
		return places, err
	}
	glob := strings.TrimSuffix(opts.Run, "/")
	return slices.DeleteFunc(places, func(p place) bool {
		return !doublestar.MatchUnvalidated(glob, path.Base(p.path)) && !doublestar.MatchUnvalidated(glob, c.spell(p.path)) &&
			!doublestar.MatchUnvalidated(glob, p.path) && !doublestar.MatchUnvalidated(glob+"/**", p.path)
	}), err
}

// checker takes one fixture through the stages: pin, decode, judge, round trip.
type checker struct {
	*Corpus
	opts CheckOptions
}

func (k *checker) readEntry(fixture string) (*manifest.Entry, error) {
	e, err := k.entry(fixture, k.read)
	if err != nil || e.SameValueAs == "" || e.Retired != "" || k.opts.Only != nil {
		return e, err
	}
	if _, err := k.Entry(e.SameValueAs); errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid.Errorf("%s: same_value_as names %q, which has no entry", k.spell(manifest.EntryFile(fixture)), e.SameValueAs)
	} else if err != nil {
		return nil, err
	}
	return e, nil
}

func (k *checker) check(ctx context.Context, hasher *pin.Hasher, t *tally, at place, e *manifest.Entry) (report.Result, error) {
	if e == nil || e.Retired != "" {
		return k.unfrozen(at, e), nil
	}
	t.addEntry(e)
	f, failure, err := k.checkPin(ctx, hasher, at, e)
	if err != nil {
		return report.Result{}, err
	} else if failure != nil {
		return *failure, nil
	}
	snapshot, failure, err := k.snapshot(at.path, e)
	if err != nil {
		return report.Result{}, err
	} else if failure != nil {
		return k.adviseOnSnapshot(ctx, f, e, *failure)
	}
	r := report.Result{Status: report.OK}
	if run := k.opts.Runner; run != nil {
		expected := e.ValueSHA256
		if k.Settings.Roundtrip != nil { // It needs the value itself.
			expected = ""
		}
		o, same, err := run.ObserveExpecting(ctx, f, expected)
		if err != nil {
			return r, err
		}
		t.addFeatures(o.Features)
		owed := k.judgeCase(at.path, e, snapshot)
		owed.SameValue = same
		r = owed.Judge(o)
		if r.Status == report.OK && o.Outcome == decoder.Readable && k.Settings.Roundtrip != nil {
			if r, err = k.roundtrip(ctx, run, f, e, o); err != nil {
				return r, err
			}
		}
	}
	if r.Status == report.OK && e.SameValueAs != "" && k.opts.Only == nil {
		return k.checkTwin(e)
	}
	return r, nil
}

// adviseOnSnapshot offers accept as the mend for a snapshot, but only if that would
// change no verdict on the way.
func (k *checker) adviseOnSnapshot(ctx context.Context, f runner.Fixture, e *manifest.Entry, r report.Result) (report.Result, error) {
	if k.opts.Runner == nil {
		return r, nil
	}
	o, err := k.opts.Runner.Observe(ctx, f)
	if status := k.judgeCase(f.Name, e, nil).Judge(o).Status; status != report.OK {
		r.Got += fmt.Sprintf("; and the verdict does not hold either (%s)", status)
	} else {
		r.Next += "\nor have the decoder write it again: " + k.command(append([]string{"accept", f.Name, "--reason", "restore the snapshot"}, k.Flags...)...)
	}
	return r, err
}

func (c *Corpus) judgeCase(fixture string, e *manifest.Entry, snapshot *value.Value) *judge.Case {
	return &judge.Case{
		Path: fixture, Owed: e.Verdict, Settings: &c.Settings.Decoder,
		Snapshot: snapshot, Permanent: c.area(fixture).Permanent, Flags: c.flags(),
	}
}

// unfrozen is the finding on a path that has no entry, or a retired one.
func (c *Corpus) unfrozen(at place, e *manifest.Entry) report.Result {
	if !at.present {
		return report.Result{Status: report.Retired, Got: e.Retired}
	}
	r := report.Result{
		Status: report.Unlisted, File: at.path, Owed: "an entry for every file in an area", Got: "a file without an entry",
		Cause: "it was put here and not frozen yet, or a rename left it behind",
	}
	switch kind := c.area(at.path).Kind; {
	case e != nil:
		r.Got, r.Cause, r.Next = "a file at the path of a retired fixture", "a merge or a restore brought it back", "delete it; a retired path is never used again"
	case kind == manifest.Recorded:
		r.Next = "move it away or list it under the area's exclude; only `icecore record` freezes a file here"
	case kind == manifest.Mined:
		r.Next = "move it away, list it under the area's exclude, or freeze it: " + c.command("add", c.spell(at.path), "--release", "<tag>")
	default:
		r.Next = "move it away, list it under the area's exclude, or freeze it: " + c.command("add", c.spell(at.path), "--from", "<source>")
	}
	return r
}

// checkTwin holds same_value_as against the stored digests. Each of the two
// fixtures is held against its own.
func (c *Corpus) checkTwin(e *manifest.Entry) (report.Result, error) {
	twin, err := c.Entry(e.SameValueAs)
	if err != nil || !bound(e, twin) || e.ValueSHA256 == twin.ValueSHA256 {
		return report.Result{Status: report.OK}, err
	}
	return report.Result{
		Status: report.ValueChanged,
		Owed:   "the same value as " + e.SameValueAs,
		Got:    fmt.Sprintf("digest %.12s, where that has %.12s", e.ValueSHA256, twin.ValueSHA256),
		Cause:  "the new value of one of the two was accepted, and not that of the other",
		Next:   "make the decoder give both the same value, and then: " + c.command("accept", "--reason", "<why>"),
	}, nil
}

// bound reports whether same_value_as still ties two entries.
func bound(a, b *manifest.Entry) bool {
	return a.Retired == "" && b.Retired == "" && a.ValueSHA256 != "" && b.ValueSHA256 != ""
}
