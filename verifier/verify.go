// Package verifier proves from git that a corpus is real and was never rewritten,
// and freezes fixtures out of releases.
//
// [Verify] tests each entry's provenance, and compares the working tree with
// history. [Releases] mines, adopts and records fixtures. [Gate] tells a freezing
// command what git would ignore or convert. No decoder is asked for a verdict in
// Verify; that is the job of corpus.Check.
package verifier

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/drift"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/history"
	"github.com/icecore-dev/icecore/verifier/internal/proof"
)

// Options adjust [Verify] and [Waive].
type Options struct {
	// Base is the revision that the work will land on. The tree is then compared
	// with the merge base, and not with all history.
	Base string
	// Repo is the repository that holds the releases, if that is not the corpus's.
	Repo string
	// Reproduce runs the command of each recorded fixture again. Without it,
	// nothing that a manifest names is run.
	Reproduce bool
	// Running, if set, is called with each fixture before its command runs.
	Running func(fixture string)
	// KeepEntries puts each fixture's entry in its result.
	KeepEntries bool
}

// Verify judges every corpus that lies, or once lay, at or below the folders.
func Verify(ctx context.Context, dirs []string, opts Options) (*report.Report, error) {
	rep := &report.Report{Command: "verify"}
	trees, err := openTrees(ctx, dirs)
	defer closeTrees(trees)
	if err != nil {
		return rep, err
	}
	for _, t := range trees {
		inquiries, err := t.inquire(ctx, opts)
		if err != nil {
			return rep, err
		}
		for _, q := range inquiries {
			q.report(rep, opts)
		}
	}
	for _, t := range trees {
		if err := t.vacant(); err != nil {
			rep.Fail("", err)
		}
	}
	return rep, nil
}

// inquiry is all that was found out about one corpus.
type inquiry struct {
	name     string
	settings *manifest.Settings // nil if the corpus is lost or does not open
	entries  map[string]*manifest.Entry
	standing map[string]proof.Standing
	findings []finding.Finding
	warnings []string
	// doubt is what stands in for a pass where history is missing.
	doubt *finding.Finding
	err   error
	// flags repeat the options in a suggested command.
	flags []string
}

func (t *tree) inquire(ctx context.Context, opts Options) ([]*inquiry, error) {
	stockOf, stop := t.takeStocks(ctx)
	defer stop()
	v, err := t.view(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer v.close()
	var all []*inquiry
	for _, place := range slices.Sorted(maps.Keys(v.past.Of)) {
		q := &inquiry{name: t.spell(place), doubt: v.doubt, flags: opts.flags()}
		if _, asked := t.found[place]; !asked {
			q.warnings = append(q.warnings, "the corpus was moved here, out of the folders that were named; name this one too, for check as well")
		}
		var s *stock
		if s, q.err = stockOf(place); q.err == nil {
			q.err = v.judge(ctx, q, place, s)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		all = append(all, q)
	}
	for _, place := range slices.Sorted(maps.Keys(v.past.Lost)) {
		q := &inquiry{name: t.spell(place), findings: drift.Lost(t.spell(place), place, v.past.Lost[place])}
		q.err = t.excuseSparse(ctx, q, place)
		all, t.judged = append(all, q), append(t.judged, place)
	}
	t.judged = slices.AppendSeq(t.judged, maps.Keys(v.past.Of))
	t.judged = slices.AppendSeq(t.judged, maps.Keys(v.past.Left))
	return all, nil
}

func (o Options) flags() (flags []string) {
	if o.Repo != "" {
		flags = append(flags, "--repo", o.Repo)
	}
	return flags
}

func (v *view) judge(ctx context.Context, q *inquiry, place string, s *stock) error {
	c, entries, past := s.corpus, s.entries, v.past.Of[place]
	standing, claims, err := proof.Prove(ctx, v.source, proof.Case{
		Corpus: c, Entries: entries, Pins: s.pins, Landed: past.Landed, Reproduce: v.opts.Reproduce, Running: v.opts.Running,
		RepoFlags: q.flags, Warn: func(message string) { q.warnings = append(q.warnings, message) },
	})
	if err != nil {
		return err
	}
	today := drift.Today{Dir: q.name, Place: place, Settings: c.Settings, Entries: entries, TagBefore: func(a, b string) bool { return v.source.TagBefore(ctx, a, b) }}
	drifts := drift.Compare(today, past, v.whole(place))
	stands := func(f finding.Finding) bool { _, excused := f.Excuse(c.Settings.Waivers); return !excused }
	if s.misfit != nil && !slices.ContainsFunc(drifts, stands) {
		return s.misfit
	}
	q.settings, q.entries, q.standing = c.Settings, entries, standing
	for _, f := range slices.Concat(drifts, v.unwaived(today, past, drifts), claims) {
		switch advice := strings.ReplaceAll(f.Next, "\n", ", "); {
		case v.opts.Base != "" && f.Status == report.UncoveredRelease:
			q.warnings = append(q.warnings, fmt.Sprintf("uncovered-release: %s has no fixture; %s", f.Subject, advice))
		case v.opts.Base != "" && f.Status == report.Unverifiable && f.Subject == proof.CoverPolicy:
			q.warnings = append(q.warnings, "cover_releases may not have seen every tag; "+advice)
		default:
			if f.Firm == proof.Restorable {
				if command := drift.RestoreBytes(today, past, f.Subject); command != "" {
					f.Next += "\nhistory has them: " + command
				}
			}
			q.findings = append(q.findings, f)
		}
	}
	q.warnOfCorrections(today, v.rebased.Of[place], v.whole(place))
	if len(entries)+len(q.findings) == 0 {
		return fault.Refused.Errorf("the corpus %s has no fixture, so nothing was verified; `icecore mine` or `icecore add` freezes some", q.name)
	}
	return errors.Join(v.wholeErr, v.tree.excuseSparse(ctx, q, place))
}

// unwaived returns what all history holds against the subjects of the base's waivers,
// beyond the known findings. The base alone cannot show that a branch dropped a
// waiver, or used the path of a fixture whose removal was waived.
func (v *view) unwaived(today drift.Today, base *history.Past, known []finding.Finding) []finding.Finding {
	waived := map[string]bool{}
	for _, state := range base.States {
		for _, w := range state.Settings.Waivers {
			waived[w.Subject] = true
		}
	}
	whole := v.whole(today.Place)
	if whole == nil || len(waived) == 0 {
		return nil
	}
	return slices.DeleteFunc(drift.Compare(today, whole(), nil), func(f finding.Finding) bool {
		_, excused := f.Excuse(today.Settings.Waivers)
		return excused || !waived[f.Subject] || slices.ContainsFunc(known, func(k finding.Finding) bool { return k.Same(&f) })
	})
}

// warnOfCorrections names what would be a finding if the branch's commits landed
// one by one.
func (q *inquiry) warnOfCorrections(today drift.Today, rebased *history.Past, whole func() *history.Past) {
	if rebased == nil {
		return
	}
	var subjects []string
	for _, f := range drift.Compare(today, rebased, whole) {
		known := slices.ContainsFunc(q.findings, func(other finding.Finding) bool { return other.Subject == f.Subject && other.Status == f.Status })
		if _, excused := f.Excuse(q.settings.Waivers); !known && !excused && !slices.Contains(subjects, f.Subject) {
			subjects = append(subjects, f.Subject)
		}
	}
	if n := len(subjects); n > 5 {
		subjects = append(subjects[:5], fmt.Sprintf("and %d more", n-5))
	}
	if len(subjects) > 0 {
		q.warnings = append(q.warnings, fmt.Sprintf("commits since the base hold another state of %s; squash them before they land, or that will need a waiver", strings.Join(subjects, ", ")))
	}
}
