package verifier

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
)

// stock is what the working tree holds of one corpus. Taking it needs no git.
type stock struct {
	corpus  *corpus.Corpus
	entries map[string]*manifest.Entry
	// pins is what check says of each fixture's bytes.
	pins []report.Result
	// misfit is set if an entry does not fit its area's kind. That may be the sign of
	// a relabelled area, which is a graver thing to report than a bad manifest.
	misfit error
}

func takeStock(ctx context.Context, dir string) (*stock, error) {
	c, err := corpus.Open(dir)
	if err != nil {
		return nil, err
	}
	s := &stock{corpus: c, entries: map[string]*manifest.Entry{}}
	// The files are read under looser settings. Snapshots are for check to judge.
	loose, settings := *c, *c.Settings
	loose.Settings, settings.Decoder.Values = &settings, manifest.ValuesDigest
	checked, err := loose.Check(ctx, corpus.CheckOptions{KeepEntries: true})
	if err == nil && len(checked.Errors) > 0 {
		checked, err = s.checkEach(ctx, &loose)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range checked.Results {
		if r.Entry != nil {
			s.entries[r.Path], s.pins = r.Entry, append(s.pins, r)
		}
	}
	return s, nil
}

// checkEach checks the fixtures on their own and as of any kind, where a check of the
// whole has passed over some bad entry. No fixture may go unhashed.
func (s *stock) checkEach(ctx context.Context, loose *corpus.Corpus) (*report.Report, error) {
	_, s.misfit = s.corpus.Entries(ctx)
	loose.Settings.Areas = map[string]manifest.Area{}
	for name := range s.corpus.Settings.Areas {
		loose.Settings.Areas[name] = manifest.Area{}
	}
	items, err := loose.Entries(ctx)
	if err != nil {
		return nil, cmp.Or(s.misfit, err)
	}
	fixtures := make([]string, len(items))
	for i, item := range items {
		fixtures[i] = item.Path
	}
	return loose.Check(ctx, corpus.CheckOptions{Only: fixtures, KeepEntries: true})
}

// takeStocks starts to take stock of the corpora that were found, so that it goes on
// while git reads history. stop ends that.
func (t *tree) takeStocks(ctx context.Context) (of func(place string) (*stock, error), stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	started := map[string]func() (*stock, error){}
	for place := range t.found {
		started[place] = sync.OnceValues(func() (*stock, error) { return takeStock(ctx, t.spell(place)) })
	}
	var background sync.WaitGroup
	background.Go(func() {
		for _, place := range slices.Sorted(maps.Keys(started)) {
			_, _ = started[place]() // It is kept for whoever asks.
		}
	})
	of = func(place string) (*stock, error) {
		if take := started[place]; take != nil {
			return take()
		}
		return takeStock(ctx, t.spell(place))
	}
	return of, func() { cancel(); background.Wait() }
}
