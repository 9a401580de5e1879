package forward

import (
	"slices"

	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/internal/result"
)

// This file has what the packages accept and timeline ask of a trial that has ended.

// Failures returns the outcomes that fail. It leaves out those with a known gap, unless
// the trial was limited to some paths.
func (t *Trial) Failures() (failed []pipeline.Outcome) {
	for _, a := range t.attempts {
		if o := a.outcome(); o.Judgement.Status != result.OK && (o.Finding.Status != result.Known || len(t.paths) > 0) {
			failed = append(failed, o)
		}
	}
	return failed
}

// FirstFailure returns the first of [Trial.Failures], as it would be without a known gap.
func (t *Trial) FirstFailure() (r report.Result, found bool) {
	failed := t.Failures()
	if len(failed) == 0 {
		return r, false
	}
	o := &failed[0]
	return steps.Result(t.corpus, o.Case.Path, o.Reader.Name, o.Judgement.Finding, o.Gap), true
}

// PathWithout returns one of the paths that the trial was limited to, if none of the
// outcomes is about it.
func (t *Trial) PathWithout(outcomes []pipeline.Outcome) (pattern string, found bool) {
	for _, pattern := range t.paths {
		if !slices.ContainsFunc(outcomes, func(o pipeline.Outcome) bool { return t.names(pattern, o.Case.Path) }) {
			return pattern, true
		}
	}
	return "", false
}

// Outcomes returns what each release or reader made of each file.
func (t *Trial) Outcomes() []pipeline.Outcome {
	outcomes := make([]pipeline.Outcome, len(t.attempts))
	for i, a := range t.attempts {
		outcomes[i] = a.outcome()
	}
	return outcomes
}
