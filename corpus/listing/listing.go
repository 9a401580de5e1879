// Package listing describes a corpus's fixtures, for list, show, dump and matrix.
//
// It writes nothing, and what it finds is not a pass or a failure.
package listing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
)

// List returns every fixture, with the features that it covers. Without a decoder, those
// are only what the entries say: covers and refusals.
func List(ctx context.Context, c *corpus.Corpus, today runner.Reader) ([]report.Row, error) {
	items, err := c.Entries(ctx)
	if err != nil {
		return nil, err
	}
	gaps, err := c.AllGaps()
	if err != nil {
		return nil, err
	}
	rows := make([]report.Row, len(items))
	for i, item := range items {
		rows[i] = row(c, item, gaps[item.Path])
		if e := item.Entry; e.Retired == "" {
			rows[i].Witnesses = judge.Features(item.Path, runner.Observation{Outcome: e.Outcome, Code: e.Code, Site: e.Site, Message: e.Hint}, e.Covers)
		}
	}
	if today != nil {
		if err := askFeatures(ctx, c, today, rows); err != nil {
			return nil, err
		}
	}
	count := map[string]int{}
	for i := range rows {
		rows[i].Witnesses = slices.Compact(slices.Sorted(slices.Values(rows[i].Witnesses)))
		for _, feature := range rows[i].Witnesses {
			count[feature]++
		}
	}
	for i, row := range rows {
		rows[i].SoleWitnessOf = slices.DeleteFunc(slices.Clone(row.Witnesses), func(feature string) bool { return count[feature] > 1 })
	}
	return rows, nil
}

func askFeatures(ctx context.Context, c *corpus.Corpus, today runner.Reader, rows []report.Row) error {
	places, err := c.Frozen(nil)
	if err != nil {
		return err
	}
	return pipeline.Run(ctx, c, pipeline.Files(places), pipeline.Today(today), pipeline.Options{Features: true}, func(item *pipeline.Item) error {
		i, found := slices.BinarySearchFunc(rows, item.Path, func(r report.Row, path string) int { return strings.Compare(r.Path, path) })
		if found && len(item.Outcomes) > 0 {
			rows[i].Witnesses = judge.Features(item.Path, item.Outcomes[0].First.Observation, item.Entry.Covers)
		}
		return item.Invalid
	})
}

func row(c *corpus.Corpus, item corpus.Item, gaps []manifest.Gap) report.Row {
	name, _ := c.Settings.AreaOf(item.Path)
	area := c.Settings.Areas[name]
	return report.Row{Corpus: c.Name, Path: item.Path, Area: name, Kind: area.Kind, Permanent: area.Permanent, Entry: *item.Entry, Gaps: gaps}
}

// CoveredBy returns the first fixture that covers each feature.
func CoveredBy(ctx context.Context, c *corpus.Corpus, today runner.Reader) (map[string]string, error) {
	rows, err := List(ctx, c, today)
	first := map[string]string{}
	for _, row := range rows {
		for _, feature := range row.Witnesses {
			first[feature] = cmp.Or(first[feature], row.Path)
		}
	}
	return first, err
}

// Show returns one fixture in full, with its snapshot if the corpus keeps one.
func Show(c *corpus.Corpus, fixture string) (*report.Detail, error) {
	e, err := c.Entry(fixture)
	if err != nil {
		return nil, err
	}
	if _, err := c.Locate(fixture); err != nil {
		return nil, err
	}
	gaps, err := c.Gaps(fixture)
	if err != nil {
		return nil, err
	}
	detail := &report.Detail{Row: row(c, corpus.Item{Path: fixture, Entry: e}, gaps), Commit: c.Settings.Releases[e.Release].Commit}
	expected, _, err := c.Expected(fixture, e)
	detail.Snapshot = expected.Snapshot
	return detail, err
}
