package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/result"
)

// maxNamed is how many files a warning names.
const maxNamed = 10

// whole collects what no single fixture shows. Jobs share it.
type whole struct {
	*corpus.Corpus
	// frozen has an item for each place, which is empty unless that is a live fixture.
	frozen []frozenResult
	// someUnnamed says that some value lacks the name of its file.
	someUnnamed atomic.Bool
	// covered says of each required feature whether a fixture has shown it.
	covered map[string]*atomic.Bool
	hasGaps atomic.Bool
	// comparedSamples says that one of today's samples had a value to be compared with.
	comparedSamples bool
	// sampleResults has the samples that have a value, and samples has their files.
	sampleResults []frozenResult
	samples       map[string]sampleFile

	mu     sync.Mutex
	strays []string
}

func newWhole(c *corpus.Corpus, places, samples int, strays []string) *whole {
	w := &whole{Corpus: c, frozen: make([]frozenResult, places, places+samples), covered: map[string]*atomic.Bool{}, strays: strays}
	w.sampleResults, w.samples = make([]frozenResult, 0, samples), map[string]sampleFile{}
	for _, feature := range c.Settings.Policy.RequireFeatures {
		w.covered[feature] = new(atomic.Bool)
	}
	return w
}

func (w *whole) note(list *[]string, name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(*list, name)
}

func (w *whole) add(item *pipeline.Item) {
	e := item.Entry
	if e == nil {
		return
	}
	if item.Snapshots > 1 || item.Snapshots == 1 && !w.KeepsSnapshot(e) {
		w.note(&w.strays, manifest.EntriesDir+"/"+item.Path+".json or .out")
	}
	for _, gap := range item.Gaps {
		w.hasGaps.Store(true)
		if e.Retired != "" || !gap.Forward && !w.Settings.Checks(gap.Reader) {
			w.note(&w.strays, gap.File(item.Path))
			if w.Has(gap.ValueFile(item.Path)) {
				w.note(&w.strays, gap.ValueFile(item.Path))
			}
		}
	}
	if e.Retired != "" {
		return
	}
	features := e.Covers
	for _, o := range item.Outcomes {
		if !o.Reader.Other && len(o.First.Features) > 0 { // The decoder's word counts over a label.
			features = o.First.Features
		}
	}
	for _, feature := range features {
		if shown := w.covered[feature]; shown != nil && !shown.Load() {
			shown.Store(true)
		}
	}
	w.addResult(item)
}

// warn names the files that are not used.
func (w *whole) warn(rep *report.Report) {
	names := slices.Sorted(slices.Values(w.strays))
	if n := len(names); n > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", n-maxNamed))
	}
	if len(names) > 0 {
		rep.Advise(w.Name, result.Advisef("these files belong to no fixture or reader, so nothing checks them; "+
			"delete them, or restore what they belong to: %s", strings.Join(names, ", ")))
	}
}

// judge adds the findings on a corpus that was checked in full.
func (w *whole) judge(rep *report.Report, decoded bool) {
	if w.Settings.Format < manifest.Format2 && w.hasGaps.Load() {
		rep.Fail(w.Name, fault.Refused.Errorf("the corpus has known gaps, "+
			"which an icecore for format %d would pass over; set format = %d in %s",
			w.Settings.Format, manifest.Format2, w.Display(manifest.SettingsFile)))
	}
	switch {
	case len(rep.Results) == 0 && w.comparedSamples:
	case len(rep.Results) == 0:
		freeze := w.Command("add", "<file>", "--from", "<source>")
		if len(w.Settings.Writers) > 0 {
			freeze = w.Command("record", "--release", "<release>")
		}
		rep.Fail(w.Name, fault.Refused.Errorf("the corpus %s has no fixture, so nothing was checked; "+
			"freeze one with `%s`", w.Name, freeze))
	case !slices.ContainsFunc(w.frozen, func(r frozenResult) bool { return r.path != "" }) && len(w.samples) == 0:
		rep.Advise(w.Name, result.Advisef("no fixture is frozen here, so the decoder was not asked"))
	}
	if !decoded {
		return
	}
	if trip := w.Settings.Roundtrip; trip != nil && trip.Compare == manifest.CompareValues &&
		w.Settings.Decoder.Values == manifest.ValuesIgnore {
		rep.Advise(w.Name, result.Advisef(`with values = "ignore" the round trip proves only that a rewritten file `+
			`is readable; compare = "bytes" would prove more`))
	}
	for _, feature := range w.Settings.Policy.RequireFeatures {
		if !w.covered[feature].Load() {
			r := report.NewResult(w.Name, manifest.SettingsFile, result.Finding{
				Status: result.Policy, Expected: fmt.Sprintf("a fixture that covers the feature %q", feature),
				Remedy: w.For().CoverFeature(),
				Actual: "none reports it; a label under covers counts only where the decoder reports no features",
				Cause: "no fixture was added for it, the one that covers it fails or was retired, " +
					"or the decoder renamed it",
			})
			r.File = manifest.SettingsFile
			rep.Results = append(rep.Results, r)
		}
	}
}
