package corpus

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/decoder"
)

// tally is what one job of a check has learned about the corpus as a whole.
type tally struct {
	live, readable int
	// pins and digests hold at most two different ones of the readable fixtures.
	pins, digests []string
}

func (t *tally) addEntry(e *manifest.Entry) {
	t.live++
	if e.Outcome != decoder.Readable {
		return
	}
	t.readable++
	if e.ValueSHA256 != "" && e.SameValueAs == "" {
		t.pins, t.digests = upToTwo(t.pins, e.SHA256), upToTwo(t.digests, e.ValueSHA256)
	}
}

// witnessed says of each required feature whether a fixture has shown it. Jobs share it.
type witnessed map[string]*atomic.Bool

func newWitnessed(required []string) witnessed {
	w := witnessed{}
	for _, feature := range required {
		w[feature] = new(atomic.Bool)
	}
	return w
}

func (w witnessed) add(features []string) {
	for _, feature := range features {
		if shown := w[feature]; shown != nil && !shown.Load() {
			shown.Store(true)
		}
	}
}

func upToTwo(seen []string, more ...string) []string {
	for _, s := range more {
		if len(seen) < 2 && !slices.Contains(seen, s) {
			seen = append(seen, s)
		}
	}
	return seen
}

// judgeWhole adds the findings that no single fixture shows.
func (c *Corpus) judgeWhole(rep *report.Report, tallies []tally, features witnessed, decoded bool) {
	var all tally
	for _, t := range tallies {
		all.live, all.readable = all.live+t.live, all.readable+t.readable
		all.pins, all.digests = upToTwo(all.pins, t.pins...), upToTwo(all.digests, t.digests...)
	}
	switch {
	case len(rep.Results) == 0:
		rep.Fail(c.Name, fault.Refused.Errorf("the corpus %s has no fixture, so nothing was checked; freeze one with `%s`", c.Name, c.command("add", "<file>", "--from", "<source>")))
	case all.live == 0:
		rep.Warn(c.Name, "no fixture is frozen here, so the decoder was not asked")
	case all.readable == 0:
		rep.Warn(c.Name, "no fixture is readable; a decoder that is set up wrongly and refuses everything would pass")
	case len(all.pins) > 1 && len(all.digests) == 1 && c.Settings.Decoder.Values != manifest.ValuesIgnore:
		rep.Warn(c.Name, `different fixtures all decode to the same value, so the values tell nothing apart; let the decoder print what it read, or set values = "ignore"`)
	}
	if !decoded {
		return
	}
	if trip := c.Settings.Roundtrip; trip != nil && trip.Compare == manifest.CompareValues && c.Settings.Decoder.Values == manifest.ValuesIgnore {
		rep.Warn(c.Name, `with values = "ignore" the round trip proves only that a rewritten file is readable; compare = "bytes" would prove more`)
	}
	for _, feature := range c.Settings.Policy.RequireFeatures {
		if !features[feature].Load() {
			rep.Results = append(rep.Results, report.Result{
				Corpus: c.Name, Path: manifest.SettingsFile, File: manifest.SettingsFile, Status: report.Policy,
				Owed:  fmt.Sprintf("a fixture that shows the feature %q", feature),
				Got:   "none reports it, and none lists it under covers",
				Cause: "no fixture was added for it, its witness fails or was retired, or the decoder renamed it",
				Next:  "freeze a file that uses it, with --covers if the decoder reports no features: " + c.command("add", "<file>", "--from", "<source>"),
			})
		}
	}
}
