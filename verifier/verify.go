// Package verifier proves from git that a corpus is real and was never rewritten.
//
// [Verify] tests each entry's provenance, and compares the working tree with history. It
// runs no decoder on a fixture; that is the job of package check.
//
// The packages of this module are exported for the icecore command. They are not API.
package verifier

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/verifier/internal/compare"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/git"
	"github.com/icecore-dev/icecore/verifier/internal/history"
	"github.com/icecore-dev/icecore/verifier/internal/proof"
	"github.com/icecore-dev/icecore/verifier/release"
)

// Options adjust [Verify] and [Waive]. The zero value compares with all history.
type Options struct {
	// Base is the revision that the work will land on. The tree is then compared
	// with the merge base, and not with all history.
	Base string
	// Repo is the repository that has the releases, if that is not the corpus's.
	Repo string
	// Reproduce runs the writers, and the command of each recorded fixture, again.
	// Without it, nothing that a manifest names is run.
	Reproduce bool
	// Running, if set, is called with a fixture before its command runs.
	Running func(fixture string)
	// KeepEntries puts each fixture's entry in its result.
	KeepEntries bool
}

// Verify judges every corpus that lies, or once lay, at or below the folders.
func Verify(ctx context.Context, dirs []string, opts Options) (*report.Report, error) {
	rep := &report.Report{Command: "verify"}
	trees, err := openTrees(ctx, dirs, opts)
	defer closeTrees(trees)
	if err != nil {
		return rep, err
	}
	for _, t := range trees {
		audits, err := t.audit(ctx, opts)
		if err != nil {
			return rep, err
		}
		for _, a := range audits {
			a.report(rep, opts)
		}
	}
	for _, t := range trees {
		t.reportUnexamined(rep)
	}
	return rep, nil
}

// audit is all that was found out about one corpus.
type audit struct {
	// Today has no settings if the corpus is lost or does not open.
	compare.Today
	// passed has the result of each fixture for the case that no finding is against it.
	passed   map[string]result.Finding
	findings []finding.Finding
	// compared names the history that was read, and notes say what else it showed.
	compared string
	notes    []string
	advice   []result.Advice
	// doubt is what stands in for a pass where history is missing.
	doubt *finding.Finding
	err   error
}

func (t *tree) audit(ctx context.Context, opts Options) ([]*audit, error) {
	contentsOf, stop := t.readAllContents(ctx)
	defer stop()
	v, err := t.view(ctx, opts)
	defer v.close()
	if err != nil {
		return nil, err
	}
	var all []*audit
	for _, place := range slices.Sorted(maps.Keys(v.past.Of)) {
		a := v.start(place)
		c, err := contentsOf(place)
		if _, asked := t.found[place]; !asked {
			a.advise("the corpus was moved here, out of the folders that were named; name this one too, for check as well")
		}
		if a.err = err; err == nil {
			a.err = v.judge(ctx, a, place, c)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		all = append(all, a)
	}
	for _, place := range slices.Sorted(maps.Keys(v.past.Lost)) {
		a := v.start(place)
		a.doubt, a.findings = nil, a.Lost(v.past.Lost[place])
		a.err = v.excuseNotCheckedOut(ctx, a, place)
		all = append(all, a)
	}
	t.examined = slices.Concat(slices.Collect(maps.Keys(v.past.Of)), slices.Collect(maps.Keys(v.past.Lost)), slices.Collect(maps.Keys(v.past.Left)))
	return all, nil
}

func (a *audit) advise(format string, args ...any) {
	a.advice = append(a.advice, result.Advisef(format, args...))
}

func (v *view) judge(ctx context.Context, a *audit, place string, c *contents) error {
	past := v.past.Of[place]
	for fixture, e := range c.entries {
		if was := past.Landed[fixture]; reflect.DeepEqual(was, e) {
			c.entries[fixture] = was // One copy is enough.
		}
	}
	source, err := v.sourceOf(ctx, a.Repo, c.corpus.Settings)
	if err != nil {
		return err
	}
	releases := release.NewCatalogue(c.corpus, source.Source)
	passed, claims, err := proof.Prove(ctx, source, proof.Case{
		Corpus: c.corpus, Releases: releases, Entries: c.entries, Written: c.written, Damaged: c.damaged, Past: past,
		Reproduce: v.opts.Reproduce, Running: v.opts.Running, Advise: func(advice result.Advice) { a.advice = append(a.advice, advice) },
	})
	if err != nil {
		return err
	}
	today := a.Today
	today.Settings, today.Entries, today.Gaps, today.Tags = c.corpus.Settings, c.entries, c.gaps, source.Tags
	today.Order = func(a, b string) (int, bool) { return releases.Order(ctx, a, b) }
	if today.Samples, err = c.corpus.AcceptedSamples(); err != nil {
		return err
	}
	if today.Records, err = c.recordIDs(a.Repo); err != nil {
		return err
	}
	changes := today.With(past, v.allHistory(place))
	isOpen := func(f finding.Finding) bool { _, excused := f.Excuse(today.Settings.Waivers); return !excused }
	if c.kindErr != nil && !slices.ContainsFunc(changes, isOpen) {
		return c.kindErr
	}
	a.Today, a.passed, a.findings = today, passed, append(changes, v.missingCommits(place)...)
	for _, f := range append(v.unwaived(today, place, changes), claims...) {
		switch advice := strings.ReplaceAll(f.Remedy.String(), "\n", ", "); {
		case v.opts.Base != "" && f.Status == result.UncoveredRelease:
			a.advise("uncovered-release: %s lacks a fixture; %s", f.Subject, advice)
		case v.opts.Base != "" && f.Status == result.Unverifiable && f.Subject == proof.CoverPolicy:
			a.advise("cover_releases may not have seen every tag that it is meant for; %s", advice)
		case f.NoWaiver == proof.Restorable:
			f.Remedy = f.Remedy.FromHistory(today.RestoreBytes(past, f.Subject))
			fallthrough
		default:
			a.findings = append(a.findings, f)
		}
	}
	if corrected := a.onlyIn(v.drafts, place, v.allHistory(place)); corrected != "" {
		a.advise("commits since the base have another state of %s; squash them before they land, or that will need a waiver", corrected)
	}
	if len(v.unclear) > 0 && slices.ContainsFunc(changes, isOpen) {
		a.notes = append(a.notes, fmt.Sprintf("Every commit behind %s counts, such as %s, since the message does not show that "+
			"it landed a side branch. If the main branch has an unusual name, set main_branch under [policy]. Otherwise a waiver settles it.",
			plain.Count(len(v.unclear), "merge"), git.Short(v.unclear[0])))
	}
	if len(a.Entries)+len(a.findings) == 0 {
		return fault.Refused.Errorf("the corpus %s has no fixture, so nothing was verified; `icecore mine` or `icecore add` freezes some", a.Corpus)
	}
	return errors.Join(v.wholeErr, v.excuseNotCheckedOut(ctx, a, place))
}

// unwaived returns what all history has against the subjects of the base's waivers,
// beyond the known findings. The base alone cannot show that a branch dropped a
// waiver, or used the path of a fixture whose removal was waived.
func (v *view) unwaived(today compare.Today, place string, known []finding.Finding) []finding.Finding {
	waived := map[string]bool{}
	for _, state := range v.past.Of[place].States {
		for _, w := range state.Settings.Waivers {
			waived[w.Subject] = true
		}
	}
	if v.all == nil || len(waived) == 0 {
		return nil
	}
	return slices.DeleteFunc(today.With(v.allHistory(place)(), nil), func(f finding.Finding) bool {
		_, excused := f.Excuse(today.Settings.Waivers)
		return excused || !waived[f.Subject] || slices.ContainsFunc(known, func(k finding.Finding) bool { return k.Same(&f) })
	})
}

// onlyIn lists the subjects that would have a finding if another history counted.
func (a *audit) onlyIn(other *history.History, place string, whole func() *history.Past) string {
	if other == nil || other.Of[place] == nil {
		return ""
	}
	known := map[manifest.Waiver]bool{}
	for _, f := range a.findings {
		known[manifest.Waiver{Subject: f.Subject, Status: string(f.Status)}] = true
	}
	var subjects []string
	for _, f := range a.With(other.Of[place], whole) {
		if _, excused := a.excuse(&f); !excused && !known[manifest.Waiver{Subject: f.Subject, Status: string(f.Status)}] {
			subjects = append(subjects, f.Subject)
		}
	}
	return someOf(subjects)
}

// someOf lists the first few of some names, each once.
func someOf(names []string) string {
	const limit = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if n := len(names); n > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), n-limit)
	}
	return strings.Join(names, ", ")
}
