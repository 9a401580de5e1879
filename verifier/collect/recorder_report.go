package collect

import (
	"context"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/freeze"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
)

// revisit reports on the fixtures that a release wrote in earlier calls. That hashes them, and names
// the flags that came too late. No decoder reads them, unless the user asked for that.
func (r *recorder) revisit(ctx context.Context, name string) error {
	audit := r.options.Asking == AskAll
	var frozen []freeze.Candidate
	for _, run := range r.runs[name] {
		frozen = slices.Grow(frozen, len(run.Fixtures))
		for _, fixture := range run.Fixtures {
			if r.entries[fixture] == nil {
				r.checkRetired(fixture, run)
			} else if r.share(fixture, name) && (audit || len(r.sharers[fixture]) == 1) {
				frozen = append(frozen, r.existing(fixture, name))
			}
		}
	}
	if !audit {
		r.revisited = append(r.revisited, frozen...)
		return nil
	}
	_, rep, err := r.previewAsking(ctx, frozen, r.opts, true)
	r.rep.Merge(rep)
	return err
}

// checkRetired fails the report if a fixture that a run wrote is gone, and was not retired.
func (r *recorder) checkRetired(fixture string, run manifest.Written) {
	if e, err := r.corpus.Entry(fixture); err != nil || e.Retired == "" {
		r.rep.Fail(r.corpus.Name, fault.Refused.Errorf("the writer %q has run at the release %s, but its fixture %s is gone; %s",
			run.Writer, run.Release, fixture, r.advice().RecordAgain(manifest.WrittenFile(run.Release, run.Writer), run.Release)))
	}
}

// share notes that a fixture stands for a release, and reports whether that is news.
func (r *recorder) share(fixture, release string) bool {
	if slices.Contains(r.sharers[fixture], release) {
		return false
	}
	r.sharers[fixture] = append(r.sharers[fixture], release)
	return true
}

// reportSharers leaves one passing result for each fixture, which names the releases that it stands for.
func (r *recorder) reportSharers() {
	seen := map[string]bool{}
	for _, one := range r.rep.Results {
		seen[one.Path] = seen[one.Path] || one.Status != result.Unchanged
	}
	r.rep.Results = slices.DeleteFunc(r.rep.Results, func(one report.Result) bool {
		repeated := seen[one.Path] && one.Status == result.Unchanged
		seen[one.Path] = true
		return repeated
	})
	for i, one := range r.rep.Results {
		others := slices.DeleteFunc(slices.Clone(r.sharers[one.Path]), func(name string) bool {
			return name == r.entries[one.Path].Release
		})
		if one.Status.Passes() && len(others) > 0 {
			first, rest, more := strings.Cut(one.Actual, "\n")
			r.rep.Results[i].Actual = first + "; " + plain.Clip(strings.Join(others, ", "), 200) + " wrote the same bytes"
			if more {
				r.rep.Results[i].Actual += "\n" + rest
			}
		}
	}
}

func (r *recorder) adviseOfVarying(out *output) {
	r.rep.Advise(r.corpus.Name, result.Advisef("two runs of the writer %q wrote different bytes, so `verify --reproduce` "+
		"reports its fixtures as cited; reproducible = false on the writer says that this is expected", out.Name))
}
