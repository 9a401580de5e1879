package verifier

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
)

// bySeverity orders the findings on one fixture.
var bySeverity = []result.Status{
	result.Rewritten, result.Removed, result.TagMoved, result.NoSuchRelease, result.NotAtRelease, result.BadDerivation,
	result.NotReproduced, result.UnexplainedVerdict, result.RulesChanged, result.Unverifiable,
}

func (a *audit) excuse(f *finding.Finding) (reason string, ok bool) {
	if a.Settings == nil {
		return "", false
	}
	return f.Excuse(a.Settings.Waivers)
}

// sorted returns the findings on each fixture, and those that belong to none. What
// is wrong with a release's tag belongs to each fixture that cites it.
func (a *audit) sorted() (onFixture map[string][]*finding.Finding, others []*finding.Finding) {
	onFixture = make(map[string][]*finding.Finding, len(a.Entries))
	citing := map[string][]string{}
	for fixture, e := range a.Entries {
		if onFixture[fixture] = nil; e.Retired == "" {
			citing[e.Release] = append(citing[e.Release], fixture)
		}
	}
	for i := range a.findings {
		switch f := &a.findings[i]; {
		case f.OnFixture:
			onFixture[f.Subject] = append(onFixture[f.Subject], f)
		case f.Status != result.RulesChanged && f.Status != result.UncoveredRelease && len(citing[f.Subject]) > 0:
			for _, fixture := range citing[f.Subject] {
				onFixture[fixture] = append(onFixture[fixture], f)
			}
		default:
			others = append(others, f)
		}
	}
	return onFixture, others
}

// report adds one result for each fixture, one for each other finding, and the conclusions.
func (a *audit) report(rep *report.Report, opts Options) {
	for _, advice := range a.advice {
		rep.Advise(a.Corpus, advice)
	}
	if a.err != nil {
		rep.Fail(a.Corpus, a.err)
	}
	first := len(rep.Results)
	onFixture, others := a.sorted()
	rep.Results = slices.Grow(rep.Results, len(onFixture)+len(others))
	for _, fixture := range slices.Sorted(maps.Keys(onFixture)) {
		r := a.result(fixture, onFixture[fixture], opts)
		if opts.KeepEntries {
			r.Entry = a.Entries[fixture]
		}
		rep.Results = append(rep.Results, r)
	}
	for _, f := range others {
		r := a.result(f.Subject, []*finding.Finding{f}, opts)
		if r.File = manifest.SettingsFile; strings.HasPrefix(f.Subject, manifest.ReleasesDir+"/") {
			r.File = f.Subject
		}
		rep.Results = append(rep.Results, r)
	}
	if a.err == nil && a.doubt == nil && len(rep.Results) > first {
		for _, sentence := range a.conclusions(rep.Results[first:]) {
			rep.Conclusions = append(rep.Conclusions, result.Notice{Corpus: a.Corpus, Message: sentence})
		}
	}
}

func (a *audit) result(path string, findings []*finding.Finding, opts Options) report.Result {
	r := a.passed[path]
	var open []*finding.Finding
	for _, f := range findings {
		if reason, ok := a.excuse(f); !ok {
			open = append(open, f)
		} else if r.Status != result.Retired {
			r.Status, r.Actual = result.Waived, string(f.Status)+": "+reason
		}
	}
	if a.doubt != nil {
		open = append(open, a.doubt)
	}
	if len(open) == 0 {
		return report.NewResult(a.Corpus, path, r)
	}
	f := slices.MinFunc(open, func(a, b *finding.Finding) int {
		return cmp.Compare(slices.Index(bySeverity, a.Status), slices.Index(bySeverity, b.Status))
	})
	r = f.Finding
	if a.doubt == nil && !slices.ContainsFunc(open, func(other *finding.Finding) bool { return other.NoWaiver != "" }) {
		var flags []string
		if opts.Repo != "" {
			flags = append(flags, "--repo", opts.Repo)
		}
		if f.Status == result.NotReproduced {
			flags = append(flags, "--reproduce")
		}
		r.Remedy = r.Remedy.OrWaive(a.For, f.Subject, flags)
	} else if f.NoWaiver != "" && a.Settings != nil && slices.ContainsFunc(a.Settings.Waivers, f.Matches) {
		r.Cause += "\nits waiver does not count: " + f.NoWaiver
	}
	return report.NewResult(a.Corpus, path, r)
}

// conclusions says what the results prove, against which commit, and what they leave to a reviewer.
func (a *audit) conclusions(results []report.Result) []string {
	count := map[result.Status]int{}
	for _, r := range results {
		count[r.Status]++
	}
	failed := slices.ContainsFunc(results, func(r report.Result) bool { return !r.Status.Passes() })
	history := "Nothing was rewritten, removed or weakened, compared with " + a.compared + "."
	switch {
	case a.compared == "":
		history = "The branch has no commit yet, so there is no history to compare with."
	case failed:
		history = "The working tree was compared with " + a.compared + "."
	case count[result.Waived] > 0:
		history = "Apart from what is waived, n" + history[1:]
	}
	if failed {
		return append([]string{history}, a.notes...)
	}
	origin := fmt.Sprintf("The origin is proved for %d of %s", count[result.OK], plain.Count(len(a.Entries)-count[result.Retired], "fixture"))
	if n := count[result.Cited]; n > 0 {
		origin += fmt.Sprintf(", and only cited for %d", n)
	}
	sentences := []string{history, origin + "."}
	var withdrawn, unsupported []string
	for name, r := range a.Settings.Releases {
		if r.Withdrawn != "" {
			withdrawn = append(withdrawn, name)
		} else if r.Retired != "" {
			unsupported = append(unsupported, name)
		}
	}
	if len(withdrawn) > 0 {
		sentences = append(sentences, "These releases are withdrawn, so check --forward passes over them: "+strings.Join(slices.Sorted(slices.Values(withdrawn)), ", ")+".")
	}
	if len(unsupported) > 0 {
		sentences = append(sentences, "These releases are retired, so they need no fixture: "+someOf(unsupported)+".")
	}
	if gaps := slices.Concat(slices.Collect(maps.Values(a.Gaps))...); len(gaps) > 0 {
		sentences = append(sentences, "The corpus has "+plain.Count(len(gaps), "known gap")+", and gives a reason for each.")
	}
	return sentences
}
