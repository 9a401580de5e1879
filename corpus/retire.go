package corpus

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/internal/pin"
	"github.com/icecore-dev/icecore/corpus/internal/store"
	"github.com/icecore-dev/icecore/corpus/report"
)

// Retire deletes fixtures and their snapshots, and marks their entries as retired
// for good. After an error, the report holds what was done before it.
func (w *Writer) Retire(ctx context.Context, fixtures []string, reason string) (*report.Report, error) {
	rep := &report.Report{Command: "retire", Log: true}
	if err := needReason(reason); err != nil {
		return rep, err
	}
	var hasher pin.Hasher
	for _, fixture := range fixtures {
		r, err := w.retire(ctx, &hasher, fixture, reason)
		if err != nil {
			return rep, err
		}
		if r.Status == report.Retired && len(rep.Warnings) == 0 {
			rep.Warn(w.corpus.Name, "git history still has the retired bytes; if they held a secret, revoke it")
		}
		r.Corpus, r.Path = w.corpus.Name, fixture
		rep.Results = append(rep.Results, r)
	}
	return rep, w.warnOfRemains(ctx, rep, fixtures)
}

// warnOfRemains says where the tree may still hold something of retired fixtures.
func (w *Writer) warnOfRemains(ctx context.Context, rep *report.Report, fixtures []string) error {
	items, err := w.corpus.Entries(ctx)
	if fault.Of(err) == fault.Invalid { // Another fixture's bad entry is for check to report.
		return nil
	}
	if err != nil {
		return err
	}
	named, gone := map[string]bool{}, map[string]string{}
	for _, fixture := range fixtures {
		named[fixture] = true
	}
	for _, item := range items {
		if named[item.Path] && item.Entry.Retired != "" {
			gone[item.Entry.SHA256] = item.Path
		}
	}
	for _, item := range items {
		switch e := item.Entry; {
		case e.Retired == "" && gone[e.SHA256] != "":
			rep.Warn(w.corpus.Name, item.Path+" has the same bytes as "+gone[e.SHA256]+", and stays")
		case e.Retired == "" && named[e.Parent]:
			rep.Warn(w.corpus.Name, item.Path+" was made from "+e.Parent+", and still holds some of its bytes")
		case e.Retired != "" && named[item.Path] && (e.Hint != "" || len(e.Facts) > 0):
			rep.Warn(w.corpus.Name, "the entry of "+item.Path+" keeps its hint and facts, which may quote the file")
		}
	}
	return nil
}

func needReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return fault.Invalid.Errorf("a reason is needed: say with --reason why, for those who read the corpus later")
	}
	return nil
}

func (w *Writer) retire(ctx context.Context, hasher *pin.Hasher, fixture, reason string) (report.Result, error) {
	c := w.corpus
	e, err := c.Entry(fixture)
	if err != nil {
		return report.Result{}, err
	}
	at, err := c.locate(fixture)
	if err != nil {
		return report.Result{}, err
	}
	var files *pin.Pin
	if at.present {
		p, err := hasher.OfType(ctx, c.abs(fixture), at.mode)
		if err != nil && !errors.Is(err, pin.ErrIrregular) {
			return report.Result{}, err
		}
		if p.SHA256 != e.SHA256 {
			return report.Result{Status: report.LeftOut, Got: "what lies there is not the frozen fixture, and deleting it could lose it; move it away first"}, nil
		}
		files = &p
	} else if e.Retired != "" {
		return report.Result{Status: report.Unchanged, Got: "retired already: " + e.Retired}, nil
	}
	e.Retired = cmp.Or(e.Retired, reason)
	text, err := w.respell(fixture, e)
	if err == nil {
		err = w.store.Retire(ctx, store.Record{Fixture: fixture, Entry: text}, files)
	}
	return report.Result{Status: report.Retired, Got: e.Retired}, err
}
