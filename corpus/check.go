package corpus

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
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
	k := checker{
		Corpus: c, opts: opts, places: places, features: newWitnessed(c.Settings.Policy.RequireFeatures),
		results: make([]report.Result, len(places)), bad: make([]error, len(places)),
	}
	// A fresh page that is read before it is written faults twice, and stops the other cores.
	clear(k.results)
	tallies, err := k.checkAll(ctx)
	if err != nil {
		return nil, err
	}
	rep := &report.Report{Command: "check", Results: slices.DeleteFunc(k.results, func(r report.Result) bool { return r.Status == "" })}
	bad := slices.DeleteFunc(k.bad, func(err error) bool { return err == nil })
	for _, err := range bad[:min(len(bad), maxErrors)] {
		rep.Fail(c.Name, err)
	}
	if len(bad) > maxErrors {
		rep.Fail(c.Name, fault.Invalid.Errorf("%d more entries are bad", len(bad)-maxErrors))
	}
	if opts.Run == "" && opts.Only == nil && len(bad) == 0 {
		c.judgeWhole(rep, tallies, k.features, opts.Runner != nil)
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
