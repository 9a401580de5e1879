package listing

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/sample"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
)

// Samples returns a row for each of today's samples that has an accepted change or a known gap.
func Samples(c *corpus.Corpus) (rows []report.Row, err error) {
	samples, err := c.Samples()
	for _, path := range slices.Sorted(maps.Keys(samples)) {
		if s := samples[path]; len(s.Accepted) > 0 || len(s.Gaps) > 0 {
			rows = append(rows, sampleRow(c, s))
		}
	}
	return rows, err
}

func sampleRow(c *corpus.Corpus, s *corpus.Sample) report.Row {
	writer, _ := manifest.WriterOf(s.Path)
	about := &report.Sample{By: c.Settings.Writers[writer].By, Recorded: s.Recorded.Path, Accepted: s.Accepted}
	return report.Row{Corpus: c.Name, Path: s.Path, Gaps: s.Gaps, Sample: about}
}

// ShowSample returns what the corpus stores about one of today's samples, with the value that it must have.
func ShowSample(c *corpus.Corpus, path string) (*report.Detail, error) {
	writer, name := manifest.WriterOf(path)
	samples, err := c.Samples(writer)
	if err != nil {
		return nil, err
	}
	s := samples[path]
	if w, declared := c.Settings.Writers[writer]; s == nil && declared && !w.Each && name == "" {
		s = &corpus.Sample{Path: path}
	} else if s == nil {
		return nil, fault.Invalid.Errorf("the corpus %s stores nothing about a sample %q; "+
			"`%s` shows those that are written",
			c.Name, path, plain.Command("icecore", "check", c.Name, "--run", manifest.SamplesDir, "--verbose"))
	}
	reference, err := c.Reference(s)
	detail := &report.Detail{Row: sampleRow(c, s), Snapshot: reference.Snapshot}
	detail.Sample.Expected = reference.From
	return detail, err
}

// SamplesByWriter returns today's samples under the names of their writers. It runs a writer only
// if that has each and no recorded release, since nothing else gives the names of its files.
func SamplesByWriter(ctx context.Context, c *corpus.Corpus, today *runner.Runner) (map[string][]report.Row, error) {
	stored, err := c.Samples()
	if err != nil {
		return nil, err
	}
	samples, isRecorded := map[string]*corpus.Sample{}, map[string]bool{}
	for at, s := range stored {
		writer, _ := manifest.WriterOf(at)
		if isRecorded[writer] = isRecorded[writer] || s.Release != ""; s.Required() || len(s.Gaps) > 0 {
			samples[at] = s
		}
	}
	var unknown []string
	for name, w := range c.Settings.Writers {
		if at := path.Join(manifest.SamplesDir, name); w.Each && !isRecorded[name] && !c.Ended(name) {
			unknown = append(unknown, at)
		} else if !w.Each && samples[at] == nil {
			samples[at] = &corpus.Sample{Path: at}
		}
	}
	if len(unknown) > 0 {
		set, err := sample.Write(ctx, c, sample.Options{Patterns: unknown, Build: today})
		if err != nil {
			return nil, err
		}
		if set.Close(); len(set.Errors) > 0 {
			return nil, set.Errors[0]
		}
		for _, s := range set.Samples {
			samples[s.Path] = s.Sample
		}
	}
	rows := map[string][]report.Row{}
	for _, at := range slices.Sorted(maps.Keys(samples)) {
		writer, _ := manifest.WriterOf(at)
		if _, declared := c.Settings.Writers[writer]; declared && !c.Ended(writer) {
			rows[writer] = append(rows[writer], sampleRow(c, samples[at]))
		}
	}
	return rows, nil
}

// acceptedSamples returns each sample that has an accepted change, with its accepted value. It
// returns an error unless every snapshot agrees with its digest.
func acceptedSamples(c *corpus.Corpus) (details []*report.Detail, err error) {
	samples, err := c.AcceptedSamples()
	for _, path := range slices.Sorted(maps.Keys(samples)) {
		s := &corpus.Sample{Path: path, Accepted: samples[path].Accepted}
		if len(s.Accepted) == 0 {
			continue
		}
		expected, damage, err := c.StoredValue(s)
		if err != nil {
			return nil, err
		} else if damage != nil {
			return nil, fault.Refused.Errorf("%s is %s: %s\n%s",
				c.Display(path), damage.Status, damage.Actual, damage.Remedy)
		}
		details = append(details, &report.Detail{Row: sampleRow(c, s), Snapshot: expected.Snapshot})
	}
	return details, err
}
