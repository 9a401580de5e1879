// Package forward tests today's build together with old releases and other readers: whether
// they read what it writes, whether a file survives a return trip to them, and whether it
// survives an upgrade through one release after another.
//
// [Write] has today's build write the files, [Trial.Read] gives them to one release or reader,
// and [Trial.Upgrade] takes the upgrade paths. The package neither chooses nor builds releases;
// timeline.Forward does both.
package forward

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/internal/result"
)

// Program is today's build, a release's, or another reader.
type Program struct {
	*steps.Build
	// Write runs a writer below an empty folder, and returns its files by their names
	// below {out}, or by "" without each. It is nil for another reader.
	Write func(ctx context.Context, writer, dir string) (map[string]runner.Fixture, error)
	// Writes are the writers that it can run, and Reads those whose files it must read.
	Writes, Reads []string
}

// Options say how much to try, and what to keep of it.
type Options struct {
	// Paths, if any, select the files. Each is a path as reports have it, a folder or a glob.
	Paths []string
	// Wrong, if set, gets each wrong value, so that it can be recorded in a gap.
	Wrong *pipeline.Shelf
}

// Trial is the files that today's build wrote, and what others made of them. It must be closed.
type Trial struct {
	// Report has a result for each file and reader so far.
	Report *report.Report

	corpus  *corpus.Corpus
	today   Program
	paths   []string
	wrong   *pipeline.Shelf
	walker  *steps.Walker
	samples []*sample
	// recorded has the selected fixtures that a release wrote, without their entries, which are large.
	recorded []*steps.Recorded
	// working has the name of each release that has read a file, and so is set up.
	working sync.Map
	// unusable has a finding for each fixture at which a path was to start, and which today's decoder does not read.
	unusable sync.Map
	// invalid has the hash of each sample that the newest recorded release wrote, and that was frozen as refused.
	invalid map[string]string
	// attempts keep what it takes to record or close a gap.
	attempts []attempt
}

// attempt is what one release, reader or upgrade path made of one file. The zero value stands for
// nothing that was tried.
type attempt struct {
	path, reader string
	// details is nil for a plain pass, since an outcome is large and there may be many.
	details *pipeline.Outcome
}

func attemptOf(o pipeline.Outcome) attempt {
	if o.Finding.Status == "" {
		return attempt{}
	} else if o.Gap == nil && reflect.DeepEqual(o.Judgement, judge.Passed) {
		return attempt{path: o.Case.Path, reader: o.Reader.Name}
	}
	return attempt{o.Case.Path, o.Reader.Name, &o}
}

func (a attempt) outcome() pipeline.Outcome {
	if a.details != nil {
		return *a.details
	}
	return pipeline.Outcome{
		Reader: &pipeline.Reader{Name: a.reader, Other: true}, Case: judge.Case{Path: a.path},
		Judgement: judge.Passed, Finding: judge.Passed.Finding,
	}
}

// sample is one file that today's build wrote.
type sample struct {
	path string
	file runner.Fixture
	// writer and name say which writer's file it is. For a rewrite, original is the fixture.
	writer, name string
	original     *runner.Fixture
	// readable says that today's decoder reads it.
	readable bool
}

// Close removes the files.
func (t *Trial) Close() { t.walker.Close() }

// caseOf returns what judges a file for a release, a reader or an upgrade path.
func (t *Trial) caseOf(file, reader string) judge.Case {
	k := t.corpus.Case(file)
	k.Other, k.ReaderFlags = true, []string{"--forward", "--reader", reader}
	return k
}

// gap returns the known gap on a file that counts here, or nil.
func (t *Trial) gap(file, reader string, forward bool) (*manifest.Gap, error) {
	gaps, err := t.corpus.Gaps(file)
	return judge.GapFor(gaps, reader, forward), err
}

// excused reports whether a path fails with today's build alone, and check has a known gap for that.
func (t *Trial) excused(file string, v *steps.Verdict) bool {
	reader := manifest.TodaysDecoder
	if v.Path.Step.IsEdit() {
		reader = manifest.EditReader(v.Path.Step.Name)
	}
	gap, _ := t.gap(file, reader, false) // The caller has read the same gaps.
	return gap != nil && v.Path.OnlyToday()
}

// addAll adds the attempts to the report, without the zero values, and returns how many it added.
func (t *Trial) addAll(attempts []attempt) int {
	attempts = slices.DeleteFunc(attempts, func(a attempt) bool { return a.path == "" })
	t.attempts, t.Report.Results = append(t.attempts, attempts...), slices.Grow(t.Report.Results, len(attempts))
	for _, a := range attempts {
		o := a.outcome()
		t.add(a.path, a.reader, o.Finding, o.Gap)
	}
	return len(attempts)
}

func (t *Trial) conclude(sentence string) {
	t.Report.Conclusions = append(t.Report.Conclusions, result.Notice{Corpus: t.corpus.Name, Message: sentence})
}

func (t *Trial) add(file, reader string, f result.Finding, gap *manifest.Gap) {
	t.Report.Results = append(t.Report.Results, steps.Result(t.corpus, file, reader, f, gap))
}

// start returns a fixture at which a path starts. It is not usable if today's decoder does not read
// it, which is a failure unless it is a known gap.
func (t *Trial) start(ctx context.Context, fixture string) (f runner.Fixture, usable bool, err error) {
	e, err := t.corpus.ListedEntry(fixture)
	if err != nil {
		return f, false, err
	}
	f = t.corpus.Unhashed(fixture, e)
	m, err := t.walker.Take(ctx, t.walker.Today, steps.Open, f)
	if err != nil || m.Status == "" || m.Status == result.Damaged {
		return f, true, err
	}
	gap, err := t.gap(fixture, manifest.TodaysDecoder, false)
	if gap == nil {
		t.unusable.Store(fixture, t.todayFails(m.Status, "a fixture that today's decoder reads", m.Failure))
	}
	return f, false, err
}

// Finish adds a failure for each fixture at which no path could start, unless it has one already.
// It also says if the releases had no round trip of their own.
func (t *Trial) Finish() {
	if t.walker.RoundtripIsInstalled() {
		t.conclude("No release saved a file, since run in [roundtrip] starts the same program for every release.")
	}
	for _, r := range t.Report.Results {
		if r.Reader == "" {
			t.unusable.Delete(r.Path)
		}
	}
	for _, r := range t.recorded {
		if f, found := t.unusable.Load(r.Path); found {
			t.add(r.Path, "", *f.(*result.Finding), nil)
		}
	}
}
