package forward

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/parallel"
	"github.com/icecore-dev/icecore/internal/result"
)

// Write has today's build run its writers and rewrite the fixtures, and read what it wrote.
// Each of the paths that the options name must match a file.
func Write(ctx context.Context, c *corpus.Corpus, today Program, opts Options) (*Trial, error) {
	walker, err := steps.New(c, today.Build)
	if err != nil {
		return nil, err
	}
	t := &Trial{
		Report: &report.Report{Command: "check"},
		corpus: c, today: today, paths: opts.Paths, wrong: opts.Wrong, walker: walker,
	}
	stages := []func(context.Context) error{t.runWriters, t.findInvalid, t.loadFixtures, t.readOwnFiles, t.checkPaths}
	for _, stage := range stages {
		if err := cmp.Or(stage(ctx), context.Cause(ctx)); err != nil {
			t.Close()
			return nil, err
		}
	}
	return t, nil
}

func (t *Trial) names(pattern, file string) bool {
	return pattern == file || t.corpus.Display(file) == pattern || doublestar.ValidatePattern(pattern) && t.corpus.Matches(pattern, file)
}

func (t *Trial) selects(file string) bool {
	return len(t.paths) == 0 || slices.ContainsFunc(t.paths, func(pattern string) bool { return t.names(pattern, file) })
}

func (t *Trial) checkPaths(context.Context) error {
	for _, pattern := range t.paths {
		found := slices.ContainsFunc(t.samples, func(s *sample) bool { return t.names(pattern, s.path) }) ||
			slices.ContainsFunc(t.recorded, func(r *steps.Recorded) bool { return t.names(pattern, r.Path) })
		if !found && len(t.Report.Errors)+len(t.Report.Results) == 0 {
			return fault.Invalid.Errorf("%q %w; name one as writers/NAME, or name a recorded fixture or, "+
				"with [roundtrip], any readable one", pattern, ErrNoSuchFile)
		}
	}
	return nil
}

// ErrNoSuchFile marks a path that selects nothing.
var ErrNoSuchFile = errors.New("matches no file that today's build writes")

func (t *Trial) runWriters(ctx context.Context) error {
	for _, writer := range t.today.Writes {
		folder := path.Join("writers", writer)
		mayHaveOne := func(pattern string) bool {
			return strings.Contains(pattern, folder+"/") || !strings.HasPrefix(pattern, "writers/")
		}
		if !t.selects(folder) && (!t.corpus.Settings.Writers[writer].Each || !slices.ContainsFunc(t.paths, mayHaveOne)) {
			continue
		}
		files, err := t.today.Write(ctx, writer, t.walker.NewFolder())
		if fault.Of(err) == fault.Refused {
			t.Report.Fail(t.corpus.Name, err)
		} else if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if file := path.Join(folder, name); t.selects(file) {
				t.samples = append(t.samples, &sample{path: file, file: files[name], writer: writer, name: name})
			}
		}
	}
	return nil
}

// findInvalid notes the samples that were frozen as refused. It comes before the fixtures are
// loaded, so that their entries are not in memory twice.
func (t *Trial) findInvalid(context.Context) error {
	stored, err := t.corpus.Samples()
	t.invalid = map[string]string{}
	for name, s := range stored {
		if e := s.Recorded.Entry; e != nil && e.Outcome == decoder.Refused && len(e.Changes) == 0 {
			t.invalid[name] = e.SHA256
		}
	}
	return err
}

// loadFixtures hashes the selected fixtures at which paths start and, with [roundtrip], has
// today's build rewrite each readable one.
func (t *Trial) loadFixtures(ctx context.Context) error {
	recorded, err := steps.RecordedFiles(ctx, t.corpus)
	if err != nil {
		return err
	}
	places, err := t.corpus.Frozen(nil)
	if err != nil {
		return err
	}
	starts, rewrites := map[string]*steps.Recorded{}, t.corpus.Settings.Roundtrip != nil
	for _, r := range recorded {
		starts[r.Path], r.Entry = r, nil
	}
	places = slices.DeleteFunc(places, func(p corpus.Place) bool {
		return !t.selects(p.Path) || !rewrites && starts[p.Path] == nil
	})
	samples, problems := make([]*sample, len(places)), make([]*result.Finding, len(places))
	intact := make([]bool, len(places))
	err = pipeline.Run(ctx, t.corpus, pipeline.Files(places), nil, pipeline.Options{}, func(item *pipeline.Item) error {
		i := item.Index
		if problems[i] = item.Bytes; item.Invalid != nil || item.Bytes != nil {
			return item.Invalid
		}
		if intact[i] = true; !rewrites || item.Entry.Retired != "" || item.Entry.Outcome != decoder.Readable {
			return nil
		}
		original := t.corpus.Unhashed(item.Path, item.Entry)
		m, err := t.walker.Take(ctx, t.walker.Today, steps.Roundtrip, original)
		if m.Status == "" {
			samples[i] = &sample{path: item.Path, file: m.File, original: &original}
		} else if judge.GapFor(item.Gaps, manifest.TodaysDecoder, false) == nil {
			problems[i] = t.todayFails(m.Status, "a rewritten file", "the command failed: "+m.Failure)
		}
		return err
	})
	for i, place := range places {
		if problems[i] != nil {
			t.add(place.Path, "", *problems[i], nil)
		} else if samples[i] != nil {
			t.samples = append(t.samples, samples[i])
		}
		if intact[i] && starts[place.Path] != nil {
			t.recorded = append(t.recorded, starts[place.Path])
		}
	}
	return err
}

// readOwnFiles has today's decoder read what today's build wrote. That it cannot is a failure,
// unless the corpus expects it: for an invalid sample, or by a known gap. Nobody else gets those.
func (t *Trial) readOwnFiles(ctx context.Context) error {
	problems, dropped := make([]*result.Finding, len(t.samples)), make([]bool, len(t.samples))
	err := parallel.Each(ctx, len(t.samples), t.walker.Jobs(), func(ctx context.Context, _, i int) error {
		s := t.samples[i]
		reading, err := t.walker.Read(ctx, t.walker.Today, s.file)
		if err != nil {
			return err
		}
		k := t.corpus.Case(s.path)
		j := k.Compare(runner.Reading{}, reading)
		if s.readable = j.Status == result.OK; s.readable {
			return nil
		}
		gap, err := t.gap(s.path, manifest.TodaysDecoder, false)
		dropped[i] = gap != nil || reading.Outcome == decoder.Refused && t.isInvalid(s)
		if s.writer == "" {
			j.Status = result.RoundtripFailed
		}
		if !dropped[i] {
			problems[i] = t.todayFails(j.Status, "a file that today's decoder reads", j.Actual)
		}
		return err
	})
	var kept []*sample
	for i, s := range t.samples {
		if problems[i] != nil {
			t.add(s.path, "", *problems[i], nil)
		}
		if !dropped[i] {
			kept = append(kept, s)
		}
	}
	t.samples = kept
	return cmp.Or(err, t.walker.Settle(ctx, t.walker.Today))
}

// isInvalid reports whether a sample is meant to be refused: its writer says so, or the newest
// recorded release wrote these very bytes, and they were frozen as refused.
func (t *Trial) isInvalid(s *sample) bool {
	frozen, found := t.invalid[s.path]
	return s.writer != "" && (t.corpus.Settings.Writers[s.writer].MayBeRefused(s.name) || found && frozen == s.file.SHA256)
}

func (t *Trial) todayFails(status result.Status, expected, actual string) *result.Finding {
	return &result.Finding{
		Status: status, Expected: expected, Actual: actual,
		Cause: "today's build fails on its own, before any release is asked", Remedy: t.corpus.For().FixOwnFile(),
	}
}
