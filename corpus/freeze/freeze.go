// Package freeze turns files into fixtures: it finds each a place, screens it, has it read
// twice, and stores it with the result on which both runs agree.
//
// It never replaces a fixture, and knows no git: its callers supply the provenance.
package freeze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/checksum"
	"github.com/icecore-dev/icecore/corpus/edit"
	"github.com/icecore-dev/icecore/corpus/internal/store"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/listing"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/remedy"
	"github.com/icecore-dev/icecore/internal/result"
)

var errNoDecoder = fault.Invalid.Errorf("freezing needs a decoder: set Decoder in the options")

// Candidate is a file or folder that is to become a fixture.
type Candidate struct {
	// Path is its place in the corpus.
	Path string
	// Source is the absolute path of its bytes, which may be that place.
	Source     string
	Provenance manifest.Provenance
	// Note is used where the options have none.
	Note string
	// Release, if set, is the decoder of the release in Provenance. A file that it reads
	// must have the same value today, even one that is frozen already.
	Release runner.Reader
	// Unconfirmed, if set, says why the release cannot be asked. The file is left out for that reason.
	Unconfirmed error
	// MayBeRefused says that its writer declares it to be an invalid sample.
	MayBeRefused bool
}

// Gate returns, by Path, why git would ignore or convert a candidate, its entry or its
// snapshot in the corpus at dir. Outside a repository there are no objections.
type Gate func(ctx context.Context, dir string, candidates []Candidate) (objections map[string]string, err error)

// Options apply to all the candidates of a call.
type Options struct {
	// Decoder gives the expected results. It is required.
	Decoder runner.Reader
	Gate    Gate

	Note   string
	Covers []string
	// Hint demands a refusal with this in its message.
	Hint string
	// SameValueAs demands the value of that fixture.
	SameValueAs string
	// Expect, if set, demands that outcome.
	Expect decoder.Outcome
	// Known freezes a file on which today's decoder contradicts Expect or the file's
	// release, with a known gap that has this reason.
	Known string
	// Reason freezes today's result where it contradicts the release's, and records the change.
	Reason string
	// KeepRelease freezes the release's result where today's contradicts it, with no gap, so that check fails.
	KeepRelease bool
	// AllowSecret accepts what looks like a secret.
	AllowSecret bool
	// AllowRefused accepts a mined or recorded file that the decoder refuses.
	AllowRefused bool
	// Releases are declared when the first fixture that cites one is frozen.
	Releases map[string]manifest.Release
	// DryRun reports what would be frozen, and writes nothing.
	DryRun   bool
	Progress func(total int)
}

// pendingFile is a candidate with what is known about it so far.
type pendingFile struct {
	Candidate
	index   int
	content checksum.Sum
	// modes are those that it is read and frozen with. ownMode is that of a single file, which may not matter.
	modes, ownMode []string
	// frozen is the entry, if the same fixture is frozen already.
	frozen *manifest.Entry
	// result has a status once the candidate is dealt with.
	result *report.Result
}

func (a *pendingFile) leaveOut(why error) {
	if why != nil {
		a.result.Finding = result.LeftOutBecause(why)
	}
}

func (a *pendingFile) done() bool { return a.result.Status != "" }

// Freeze freezes what it can of the candidates, and reports on each, in order.
// After an error, the report has what was done before it.
func Freeze(ctx context.Context, w *edit.Editor, candidates []Candidate, opts Options) (*report.Report, error) {
	f := newFreezer(w.Corpus, candidates, opts)
	defer f.finish()
	f.editor, w.Store.AllowSecret = w, opts.AllowSecret
	err := f.freeze(ctx, candidates)
	return f.report, errors.Join(err, w.Store.Commit())
}

func newFreezer(c *corpus.Corpus, candidates []Candidate, opts Options) *freezer {
	rep := &report.Report{Command: "add", Log: true, Results: make([]report.Result, len(candidates))}
	for i, candidate := range candidates {
		rep.Results[i] = report.Result{Corpus: c.Name, Path: candidate.Path}
	}
	return &freezer{
		Corpus: c, Options: opts, report: rep, today: pipeline.Today(opts.Decoder)[0],
		stems: map[string][]judge.Twin{}, releases: map[string]*pipeline.Reader{}, warnings: map[string][]string{},
	}
}

type freezer struct {
	*corpus.Corpus
	// editor is nil in a preview.
	editor *edit.Editor
	Options
	report *report.Report
	today  *pipeline.Reader
	// coveredBy has a fixture for each feature, if some area is sole_witness.
	coveredBy map[string]string
	// stems has this call's fixtures that [values] same applies to.
	stems map[string][]judge.Twin
	// releases has the decoder of each release that is asked.
	releases map[string]*pipeline.Reader
	// warnings has the fixtures that each caveat applies to.
	warnings map[string][]string
	// unscreened counts the candidates after the part that is being read.
	unscreened int
}

// maxPart is how many candidates are screened and read together. It bounds the memory and the
// temporary space that they take, and what an interruption loses. Only tests change it.
var maxPart = 10_000

// inParts screens one part of the candidates after another, and calls use with those that remain.
func (f *freezer) inParts(ctx context.Context, candidates []Candidate, use func([]*pendingFile) error) error {
	if err := f.checkOptions(candidates); err != nil {
		return err
	}
	used, err := newRegister(ctx, f.Corpus)
	for start := 0; start < len(candidates) && err == nil; start += maxPart {
		end := min(start+maxPart, len(candidates))
		var part []*pendingFile
		for i := start; i < end; i++ {
			part = append(part, &pendingFile{Candidate: candidates[i], index: i, result: &f.report.Results[i]})
		}
		f.unscreened = len(candidates) - end
		if part, err = f.screenAll(ctx, used, part); err == nil {
			err = use(part)
		}
	}
	return err
}

func (f *freezer) freeze(ctx context.Context, candidates []Candidate) error {
	return f.inParts(ctx, candidates, func(pending []*pendingFile) (err error) {
		if f.coveredBy == nil && f.witnessed(pending) {
			if f.coveredBy, err = listing.CoveredBy(ctx, f.Corpus, f.Decoder); err != nil {
				return err
			}
		}
		err = f.readAll(ctx, pending, func(a *pendingFile, item *examined) error {
			if a.frozen != nil {
				return f.audit(a, item.Item)
			}
			return f.write(ctx, a, item)
		})
		if err != nil {
			return err
		}
		// This comes after the readings' temporary file is removed, since a sync would write that to disk too.
		return f.editor.Store.Commit()
	})
}

func (f *freezer) caveat(a *pendingFile, text string) {
	f.warnings[text] = append(f.warnings[text], a.Path)
}

// finish drops the results of the candidates that were not reached, and adds the warnings.
func (f *freezer) finish() {
	f.report.Results = slices.DeleteFunc(f.report.Results, func(r report.Result) bool { return r.Status == "" })
	for _, caveat := range slices.Sorted(maps.Keys(f.warnings)) {
		fixtures := f.warnings[caveat]
		if len(fixtures) > 1 {
			fixtures[0] += fmt.Sprintf(" and %d more", len(fixtures)-1)
		}
		f.report.Advise(f.Name, result.Advisef("%s: %s", fixtures[0], caveat))
	}
}

func (f *freezer) checkOptions(candidates []Candidate) (err error) {
	derived := slices.ContainsFunc(candidates, func(c Candidate) bool {
		return c.Provenance.Kind() == manifest.Derived && c.Release == nil
	})
	switch {
	case f.Decoder == nil:
		return errNoDecoder
	case f.Expect != "" && f.Expect != decoder.Readable && f.Expect != decoder.Refused:
		return fault.Invalid.Errorf("--expect is %q; it must be readable or refused", f.Expect)
	case f.Expect == decoder.Readable && (f.Hint != "" || f.AllowRefused):
		return fault.Invalid.Errorf("--expect readable does not go with --hint or --allow-refused, which are for a refusal")
	case f.Known != "" && strings.TrimSpace(f.Known) == "" || f.Reason != "" && strings.TrimSpace(f.Reason) == "":
		return fault.Invalid.Errorf("the text of --known or --reason is blank; say why, for those who read the corpus later")
	case f.Known != "" && f.Reason != "":
		return fault.Invalid.Errorf("--known keeps the release's result and --reason keeps today's; choose one")
	case f.Known != "" && f.Expect == "" && derived:
		return fault.Invalid.Errorf("--known needs --expect readable or --expect refused, which says what is right")
	case f.SameValueAs == "":
		return edit.CheckHint(f.Hint)
	}
	if f.SameValueAs, err = f.Resolve(f.SameValueAs); err != nil {
		return err
	}
	e, err := f.Entry(f.SameValueAs)
	if err == nil && (e.Retired != "" || e.ValueSHA256 == "") {
		return fault.Invalid.Errorf(`%s has no value to compare with: it is refused or retired, or values is "ignore"`, f.SameValueAs)
	}
	return cmp.Or(err, edit.CheckHint(f.Hint))
}

// write stages a candidate that was read, or leaves it out.
func (f *freezer) write(ctx context.Context, a *pendingFile, item *examined) error {
	d, why := f.decide(a, item)
	if why == nil {
		why = f.checkClaims(item.Item, &d.Expected)
	}
	if why == nil && d.Outcome == decoder.Refused && d.agreed {
		// Two programs whose set-up is broken agree on every file.
		if reads, err := f.today.ReadsSomething(ctx, f.Corpus); err != nil {
			return err
		} else if !reads {
			why = result.Doubtf("today's decoder refuses it, and has not been seen to read any file: %s",
				judge.Describe(item.Outcomes[0].First.Observation)).With(remedy.FreezeValidFile())
		}
	}
	e := manifest.Entry{
		SHA256: a.content.SHA256, Folder: a.content.Folder, EmptyFolders: a.content.EmptyFolders, Modes: a.modes,
		Provenance: a.Provenance,
		Note:       cmp.Or(f.Note, a.Note), Covers: f.Covers, SameValueAs: f.SameValueAs, Verdict: d.Verdict, ReleaseAgreed: d.agreed,
	}
	if d.change != nil {
		e.Changes = []manifest.Change{*d.change}
	}
	record := store.Record{Fixture: a.Path, Entry: e.Marshal(), Snapshot: d.Snapshot}
	if why == nil {
		why = f.editor.Store.Screen(manifest.EntryFile(a.Path), record.Entry)
	}
	if why == nil {
		_, why = manifest.ParseEntry("its entry", record.Entry, "")
	}
	if d, ok := errors.AsType[*disagreement](why); ok {
		d.report(a, result.LeftOut, remedy.ChooseResult())
		return nil
	} else if why != nil {
		a.leaveOut(why)
		return nil
	}
	for _, caveat := range f.caveats(&item.Outcomes[0], d) {
		f.caveat(a, caveat)
	}
	if stem, ok := f.Stem(a.Path); ok && d.ValueSHA256 != "" {
		f.stems[stem] = append(f.stems[stem], judge.Twin{Path: a.Path, Expected: d.Expected})
	}
	if f.coveredBy != nil {
		for _, feature := range judge.Features(a.Path, item.Outcomes[0].First.Observation, e.Covers) {
			f.coveredBy[feature] = cmp.Or(f.coveredBy[feature], a.Path)
		}
	}
	summary := e.String()
	if d.gap != nil {
		summary, a.result.Gap = summary+", with a known gap: "+d.gap.Gap.Status, &d.gap.Gap
	}
	frozen := func() { a.result.Status, a.result.Actual = result.Frozen, summary }
	if f.DryRun {
		frozen()
		return nil
	}
	// What the entry depends on is written first.
	err := f.editor.NeedFormat(e.Format())
	if release, ok := f.Releases[e.Release]; ok && err == nil {
		err = f.editor.DeclareRelease(e.Release, release)
	}
	if d.gap != nil && err == nil {
		err = f.editor.RecordGap(a.Path, d.gap.Gap, d.gap.Wrong)
	}
	if err != nil {
		return err
	}
	return f.editor.Store.Stage(ctx, record, a.Source, a.content, frozen)
}
