package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/internal/judge"
	"github.com/icecore-dev/icecore/corpus/internal/value"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/decoder"
)

// checker takes each fixture through the stages: pin, decode, judge, round trip.
type checker struct {
	*Corpus
	opts     CheckOptions
	places   []place
	features witnessed
	// Each place gets a result, or an error about its entry.
	results []report.Result
	bad     []error
}

// pinned is a fixture whose bytes are the frozen ones.
type pinned struct {
	index   int
	entry   *manifest.Entry
	fixture runner.Fixture
}

// pin takes a place through the first stage. Unless it reports true, that was its last.
func (k *checker) pin(ctx context.Context, j *job, i int) (p pinned, ok bool, err error) {
	at := k.places[i]
	p.index = i
	if at.listed {
		if p.entry, err = k.readEntry(at.path); fault.Of(err) == fault.Invalid {
			k.bad[i] = err
			k.opts.Progress.step(len(k.places))
			return p, false, nil
		} else if err != nil {
			return p, false, err
		}
	}
	if p.entry == nil || p.entry.Retired != "" {
		k.record(p, k.unfrozen(at, p.entry))
		return p, false, nil
	}
	j.tally.addEntry(p.entry)
	k.features.add(p.entry.Covers)
	var failure *report.Result
	if p.fixture, failure, err = k.checkPin(ctx, &j.hasher, at, p.entry); failure != nil {
		k.record(p, *failure)
	}
	return p, failure == nil && err == nil, err
}

func (k *checker) record(p pinned, r report.Result) {
	r.Corpus, r.Path = k.Name, k.places[p.index].path
	if k.opts.KeepEntries {
		r.Entry = p.entry
	}
	k.results[p.index] = r
	k.opts.Progress.step(len(k.places))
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

// judge takes a pinned fixture through the other stages.
func (k *checker) judge(ctx context.Context, f runner.Fixture, e *manifest.Entry) (report.Result, error) {
	snapshot, failure, err := k.snapshot(f.Name, e)
	if err != nil {
		return report.Result{}, err
	} else if failure != nil {
		return k.adviseOnSnapshot(ctx, f, e, *failure)
	}
	r := report.Result{Status: report.OK}
	if run := k.opts.Runner; run != nil {
		expected := runner.Expectation{Digest: e.ValueSHA256, NoFeatures: len(k.features) == 0}
		if k.Settings.Roundtrip != nil { // It needs the value itself.
			expected.Digest = ""
		}
		o, same, err := run.ObserveExpecting(ctx, f, expected)
		if err != nil {
			return r, err
		}
		k.features.add(o.Features)
		owed := k.judgeCase(f.Name, e, snapshot)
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
	owed := k.judgeCase(f.Name, e, nil)
	if status := owed.Judge(o).Status; status != report.OK {
		r.Got += fmt.Sprintf("; and the verdict does not hold either (%s)", status)
	} else {
		r.Next += "\nor have the decoder write it again: " + k.command(append([]string{"accept", f.Name, "--reason", "restore the snapshot"}, k.Flags...)...)
	}
	return r, err
}

func (c *Corpus) judgeCase(fixture string, e *manifest.Entry, snapshot *value.Value) judge.Case {
	return judge.Case{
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
