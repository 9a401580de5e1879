package verifier

import (
	"cmp"
	"maps"
	"slices"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
)

// gravity orders the findings on one fixture.
var gravity = []report.Status{
	report.Rewritten, report.Removed, report.TagMoved, report.NoSuchRelease, report.NotAtRelease, report.BadDerivation,
	report.NotReproduced, report.UnexplainedVerdict, report.RulesChanged, report.Unverifiable,
}

func (q *inquiry) excuse(f *finding.Finding) (reason string, ok bool) {
	if q.settings == nil {
		return "", false
	}
	return f.Excuse(q.settings.Waivers)
}

// sorted returns the findings on each fixture, and those that belong to none. What
// is wrong with a release's tag belongs to each fixture that cites it.
func (q *inquiry) sorted() (onFixture map[string][]*finding.Finding, others []*finding.Finding) {
	onFixture = make(map[string][]*finding.Finding, len(q.entries))
	citing := map[string][]string{}
	for fixture, e := range q.entries {
		if onFixture[fixture] = nil; e.Retired == "" {
			citing[e.Release] = append(citing[e.Release], fixture)
		}
	}
	for i := range q.findings {
		switch f := &q.findings[i]; {
		case f.OnFixture:
			onFixture[f.Subject] = append(onFixture[f.Subject], f)
		case f.Status != report.RulesChanged && len(citing[f.Subject]) > 0:
			for _, fixture := range citing[f.Subject] {
				onFixture[fixture] = append(onFixture[fixture], f)
			}
		default:
			others = append(others, f)
		}
	}
	return onFixture, others
}

// report adds one result for each fixture, and one for each other finding.
func (q *inquiry) report(rep *report.Report, opts Options) {
	for _, warning := range q.warnings {
		rep.Warn(q.name, warning)
	}
	if q.err != nil {
		rep.Fail(q.name, q.err)
	}
	onFixture, others := q.sorted()
	for _, fixture := range slices.Sorted(maps.Keys(onFixture)) {
		r := q.result(fixture, onFixture[fixture])
		if opts.KeepEntries {
			r.Entry = q.entries[fixture]
		}
		rep.Results = append(rep.Results, r)
	}
	for _, f := range others {
		r := q.result(f.Subject, []*finding.Finding{f})
		r.File = manifest.SettingsFile
		rep.Results = append(rep.Results, r)
	}
}

func (q *inquiry) result(path string, findings []*finding.Finding) report.Result {
	r := report.Result{Corpus: q.name, Path: path, Status: q.standing[path].Status, Got: q.standing[path].Detail}
	var open []*finding.Finding
	for _, f := range findings {
		if reason, ok := q.excuse(f); !ok {
			open = append(open, f)
		} else if r.Status != report.Retired {
			r.Status, r.Got = report.Waived, string(f.Status)+": "+reason
		}
	}
	if q.doubt != nil {
		open = append(open, q.doubt)
	}
	if len(open) == 0 {
		return r
	}
	slices.SortStableFunc(open, func(a, b *finding.Finding) int {
		return cmp.Compare(slices.Index(gravity, a.Status), slices.Index(gravity, b.Status))
	})
	f := open[0]
	r.Status, r.Owed, r.Got, r.Cause, r.Next = f.Status, f.Owed, f.Got, f.Cause, f.Next
	if q.doubt == nil && !slices.ContainsFunc(open, func(other *finding.Finding) bool { return other.Firm != "" }) {
		words := slices.Concat([]string{"icecore", "waive", f.Subject, "--corpus", q.name}, q.flags)
		if f.Status == report.NotReproduced {
			words = append(words, "--reproduce")
		}
		r.Next += "\nor, if it must stay so: " + report.Command(append(words, "--reason", "<why>")...)
	} else if f.Firm != "" && q.settings != nil && slices.ContainsFunc(q.settings.Waivers, f.Matches) {
		r.Cause += "\nits waiver does not count: " + f.Firm
	}
	return r
}
