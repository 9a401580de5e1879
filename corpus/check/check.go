// Package check turns what the pipeline finds on each fixture into the report of
// `icecore check`, and adds what only the corpus as a whole shows.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/corpus/value"
	"github.com/icecore-dev/icecore/corpus/writer"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/remedy"
	"github.com/icecore-dev/icecore/internal/result"
)

// maxErrors is how many bad entries a report names.
const maxErrors = 20

// Options say how much of a corpus to check. With the zero value, only the bytes are.
type Options struct {
	// Decoder is today's decoder. With it, the corpus's other readers are run too.
	Decoder runner.Reader
	// Others has readers that take the place of the corpus's own, by their names.
	Others map[string]runner.Reader
	// Readers, if not empty, names the only readers to run. [manifest.TodaysDecoder] is today's.
	// It may name edits too, by their [manifest.EditReader].
	Readers []string
	// SkipRoundtrip leaves [roundtrip] out.
	SkipRoundtrip bool
	// Build and Write say what runs the writers; see [sample.Options]. The default
	// is Decoder, if that is a runner.
	Build *runner.Runner
	Write func(ctx context.Context, job writer.Job, dir string) ([]writer.File, error)
	// Edit, if set, runs an edit in the place of Build.
	Edit steps.Editor
	// Run is a glob. Only files whose path, name or folder matches it are checked, and
	// the policy is not.
	Run string
	// Only lists fixtures to check on their own, reading no other's files. That leaves out
	// same_value_as, [values] same, unlisted files and the policy. Run narrows the list. It may
	// also have samples, as writers/NAME or a path or glob below that. Only the edits in Readers run.
	Only []string
	// KeepEntries puts each fixture's entry into its result.
	KeepEntries bool
	// Progress is told that one more of total fixtures is done. Calls may overlap.
	Progress func(total int)
}

// Stages returns the stages of the pipeline that the options ask for.
func (o *Options) Stages() pipeline.Options {
	return pipeline.Options{Roundtrip: !o.SkipRoundtrip, Progress: o.Progress}
}

type checker struct {
	*corpus.Corpus
	Options
	readers pipeline.Readers
	rules   *value.Rules
	// releaseTwins is [corpus.Corpus.ReleaseTwins].
	releaseTwins map[string][]string
	// Each place has a result for each reader, or an error about its entry. The samples' results follow.
	results []report.Result
	invalid []error
	whole   *whole
}

// Run proves hashes, expected results, round trips, today's samples, edits and the policy. It writes
// nothing in the corpus. An error means that it could not finish. A bad entry does not stop it, nor
// does another reader that does not start: those are among the report's errors.
func Run(ctx context.Context, c *corpus.Corpus, opts Options) (*report.Report, error) {
	_, readerNames, err := opts.EditReaders(c)
	if err != nil {
		return nil, err
	} else if len(opts.Readers) > 0 && len(readerNames) == 0 {
		edits, err := opts.TryEdits(ctx, c, nil, nil)
		if err == nil {
			edits.Report.Command = "check"
		}
		return edits.Report, err
	}
	var readers pipeline.Readers
	if opts.Decoder != nil || len(opts.Readers) > 0 {
		if readers, err = pipeline.Start(c, readerNames, opts.Decoder); err != nil {
			return nil, err
		}
		defer readers.Close()
		for _, reader := range readers {
			reader.Reader = cmp.Or(opts.Others[reader.Name], reader.Reader)
		}
	}
	// The writers and edits come first, so that the hashes prove that they left the fixtures alone.
	samples, err := opts.WriteSamples(ctx, c, readers)
	if err != nil {
		return nil, err
	}
	defer samples.Close()
	edits := Edits{Report: new(report.Report)}
	if opts.Only == nil || len(opts.Readers) > 0 {
		if edits, err = opts.TryEdits(ctx, c, samples, nil); err != nil {
			return nil, err
		}
	}
	places, strays, err := choose(c, opts)
	if err != nil {
		return nil, err
	}
	perFile := max(1, len(readers))
	k := checker{
		Corpus: c, Options: opts, readers: readers, rules: c.Rules(),
		whole: newWhole(c, len(places), len(samples.Samples), strays), invalid: make([]error, len(places)),
		results: make([]report.Result, len(places)*perFile, (len(places)+len(samples.Samples))*perFile),
	}
	if opts.Only == nil {
		if k.releaseTwins, err = c.ReleaseTwins(); err != nil {
			return nil, err
		}
	}
	stages := opts.Stages()
	stages.Features = len(c.Settings.Policy.RequireFeatures) > 0
	if err := pipeline.Run(ctx, c, pipeline.Files(places), readers, stages, k.record); err != nil {
		return nil, err
	}
	k.results = slices.DeleteFunc(k.results, func(r report.Result) bool { return r.Status == "" })
	rep := &report.Report{Command: "check", Results: slices.Clip(k.results)}
	onFixtures := len(k.results)
	if err := k.judgeSamples(ctx, samples); err != nil {
		return nil, err
	}
	invalid := slices.DeleteFunc(k.invalid, func(err error) bool { return err == nil })
	for _, err := range slices.Concat(readers.Errors(), invalid[:min(len(invalid), maxErrors)]) {
		rep.Fail(c.Name, err)
	}
	if len(invalid) > maxErrors {
		rep.Fail(c.Name, fault.Invalid.Errorf("%d more entries are bad", len(invalid)-maxErrors))
	}
	k.whole.warn(rep)
	if opts.Run == "" && opts.Only == nil && len(rep.Errors) == 0 {
		decoded := len(readers) > 0 && !readers[0].Other
		k.whole.judge(rep, decoded)
		if decoded {
			if err := k.whole.weighEvidence(ctx, rep, readers[0], samples); err != nil {
				return nil, err
			}
		}
	}
	// The report lists the fixtures, then the findings on the corpus as a whole, and then the samples.
	// Inserting those few findings avoids a copy of all the other results.
	rep.Results = slices.Insert(k.results, onFixtures, rep.Results[onFixtures:]...)
	for _, err := range samples.Errors {
		rep.Fail(c.Name, err)
	}
	if rep.Merge(edits.Report); opts.Run == "" && opts.Only == nil && opts.Decoder != nil {
		k.sayUntried(rep, samples)
	}
	return rep, nil
}

// Frozen returns the places of the fixtures in Only or, if that is empty, of all.
func (o *Options) Frozen(c *corpus.Corpus) ([]corpus.Place, error) {
	fixtures, samples := c.SplitSamples(o.Only)
	if len(fixtures) == 0 && len(samples) > 0 {
		return nil, nil
	}
	return c.Frozen(fixtures)
}

func choose(c *corpus.Corpus, opts Options) (places []corpus.Place, strays []string, err error) {
	if !doublestar.ValidatePattern(opts.Run) {
		return nil, nil, fault.Invalid.Errorf("%q is not a valid glob", opts.Run)
	}
	if opts.Only != nil {
		fixtures, _ := c.SplitSamples(opts.Only)
		places, err = c.Locate(fixtures...)
	} else {
		places, strays, err = c.Scan()
	}
	if opts.Run == "" {
		return places, strays, err
	}
	return slices.DeleteFunc(places, func(p corpus.Place) bool { return !c.Matches(opts.Run, p.Path) }), nil, err
}

// record stores the results on one file. What is wrong with the file itself is reported
// once, and not for each reader.
func (k *checker) record(item *pipeline.Item) error {
	own, err := k.aboutFile(item)
	if fault.Of(err) == fault.Invalid {
		k.invalid[item.Index] = err
		return nil
	} else if err != nil {
		return err
	}
	k.whole.add(item)
	results := k.results[item.Index*max(1, len(k.readers)):]
	if own != nil || len(item.Outcomes) == 0 {
		results[0] = k.result(item, *cmp.Or(own, &judge.Passed.Finding))
		return nil
	}
	for i, o := range item.Outcomes {
		results[i] = k.result(item, o.Finding)
		results[i].Reader, results[i].Gap = o.Reader.Label(), o.Gap
	}
	return nil
}

func (k *checker) result(item *pipeline.Item, f result.Finding) report.Result {
	r := report.NewResult(k.Name, item.Path, f)
	if f.Status == result.Unlisted {
		r.File = item.Path
	}
	if k.KeepEntries {
		r.Entry = item.Entry
	}
	return r
}

// aboutFile returns the finding that does not depend on the reader, if there is one.
func (k *checker) aboutFile(item *pipeline.Item) (*result.Finding, error) {
	switch e := item.Entry; {
	case item.Invalid != nil:
		return nil, item.Invalid
	case e != nil && e.Retired != "" && !item.Present:
		return &result.Finding{Status: result.Retired, Actual: e.Retired}, nil
	case e == nil || e.Retired != "":
		f := &result.Finding{
			Status: result.Unlisted, Expected: "an entry for every file in an area", Actual: "a file without an entry",
			Cause:  "it was put here and not frozen yet, or a rename left it behind",
			Remedy: k.For().FreezeUnlisted(item.Path, string(k.Area(item.Path).Kind)),
		}
		if e != nil {
			f.Actual = "a file at the path of a retired fixture"
			f.Cause = "a merge or a restore brought it back"
			f.Remedy = remedy.DeleteRetired()
		}
		return f, nil
	case item.Bytes != nil:
		return item.Bytes, nil
	case item.Snapshot != nil && len(item.Outcomes) > 0 && !item.Outcomes[0].Reader.Other:
		// Accepting is offered only if it would change no expected result.
		if status := item.Outcomes[0].Judgement.Status; status == result.OK {
			item.Snapshot.Remedy = append(item.Snapshot.Remedy, k.For().RewriteSnapshot(item.Path)...)
		} else {
			item.Snapshot.Actual += fmt.Sprintf("; and the decoder does not give the expected result either (%s)",
				status)
		}
		return item.Snapshot, nil
	case item.Snapshot != nil || k.Only != nil:
		return item.Snapshot, nil
	}
	f, err := k.compareTwins(item)
	if slices.ContainsFunc(item.Outcomes, func(o pipeline.Outcome) bool { return !o.Finding.Status.Passes() }) {
		return nil, err // What a reader does now comes first.
	}
	return f, err
}

// compareTwins compares the stored values of fixtures that must have one value. Each
// fixture is compared with its own stored value too, so the readers agree as well.
func (k *checker) compareTwins(item *pipeline.Item) (*result.Finding, error) {
	twins, err := k.TwinValues(item.Path, item.Entry.SameValueAs, k.releaseTwins[item.Path]...)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid.Errorf("%s: same_value_as names %q, which has no entry",
			k.Display(manifest.EntryFile(item.Path)), item.Entry.SameValueAs)
	}
	for _, twin := range twins {
		if diff, agree := twin.Agrees(k.rules, &item.Expected); !agree {
			return &result.Finding{
				Status: result.ValueChanged, Expected: "the same value as " + twin.Path,
				Actual: fmt.Sprintf("digest %.12s, where that has %.12s", item.Entry.ValueSHA256, twin.ValueSHA256),
				Diff:   diff.Groups, Remedy: k.For().MakeSame(),
				Cause: "the two were frozen with different values, or the new value of only one of them was accepted",
			}, nil
		}
	}
	return nil, err
}
