package check

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"path"
	"slices"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/sample"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/result"
)

// This file asks whether the results that passed say anything about the files. They do not
// if the decoder refuses all of them without looking, or gives all the value of random bytes.

// frozenResult is what that question needs to know of one live fixture or sample. Hashes keep it small.
type frozenResult struct {
	path     string
	readable bool
	// content and value are 0 unless it has a value.
	content, value uint64
}

// sampleFile is a sample's file, and the name that it is read under.
type sampleFile struct {
	file *runner.Fixture
	name string
}

var seed = maphash.MakeSeed()

func (w *whole) addResult(item *pipeline.Item) {
	w.frozen[item.Index] = w.resultOf(item.Path, item.Entry.SHA256, item.Entry.Verdict, item.Outcomes)
}

// addSample notes a sample that has a value. Calls must not overlap.
func (w *whole) addSample(item *sample.Item) {
	w.comparedSamples = w.comparedSamples || !item.Reference.OutcomeOnly
	if f := item.File(); item.Value.ValueSHA256 != "" {
		r := w.resultOf(f.Name, f.SHA256, item.Value.Verdict, []pipeline.Outcome{item.Today})
		r.path, w.samples[item.Path] = item.Path, sampleFile{&item.Fixture, f.Name}
		w.sampleResults = append(w.sampleResults, r)
	}
}

func (w *whole) resultOf(name, sha256 string, v manifest.Verdict, outcomes []pipeline.Outcome) frozenResult {
	r := frozenResult{path: name, readable: v.Outcome == decoder.Readable}
	if v.ValueSHA256 != "" {
		r.content, r.value = maphash.String(seed, sha256), maphash.String(seed, v.ValueSHA256)
		named := func(o pipeline.Outcome) bool { return bytes.Contains(o.First.Value, []byte(path.Base(name))) }
		if !w.someUnnamed.Load() && !slices.ContainsFunc(outcomes, named) {
			w.someUnnamed.Store(true)
		}
	}
	return r
}

// weighEvidence adds a doubt if the results of today's decoder say nothing about the files.
func (w *whole) weighEvidence(ctx context.Context, rep *report.Report, today *pipeline.Reader, set *sample.Set) error {
	live := append(slices.DeleteFunc(w.frozen, func(r frozenResult) bool { return r.path == "" }), w.sampleResults...)
	switch {
	case len(live) == 0:
		return nil
	case !slices.ContainsFunc(live, func(r frozenResult) bool { return r.readable }):
		return w.weighRefusals(ctx, rep, today, live[0].path)
	case w.Settings.Decoder.Values == manifest.ValuesIgnore:
		return nil
	}
	if err := w.weighEndings(ctx, rep, today, live); err != nil {
		return err
	}
	example, same, all := commonValue(live)
	// Values that differ may still differ only in the files' names.
	if all < 2 || 2*same <= all && w.someUnnamed.Load() {
		return nil
	}
	f, reading, ok, err := w.read(ctx, today, example)
	if !ok {
		return err
	}
	likeNoise, err := today.ReadsLikeNoise(ctx, w.Corpus, f, reading)
	if !likeNoise || err != nil {
		return err
	}
	doubt, err := today.IgnoresContent(ctx, w.Corpus, f, reading, set.Files()...)
	if doubt != nil {
		rep.Fail(w.Name, doubt)
	} else if err == nil && 2*same > all {
		rep.Advise(w.Name, result.Advisef("%d of %d different files get the value that random bytes get, such as %s; "+
			"they would show more if the decoder printed more of what it read", same, all, example))
	}
	return err
}

// weighEndings adds a doubt if the decoder reads some files, but ignores those whose names have one ending.
// They all have one value then, which random bytes and a file with another value also get under such a name.
func (w *whole) weighEndings(
	ctx context.Context, rep *report.Report, today *pipeline.Reader, live []frozenResult,
) error {
	byEnding, counts := map[string][]frozenResult{}, map[string]int{}
	for _, r := range live {
		counts[path.Ext(r.path)]++
	}
	for _, r := range live {
		if ending := path.Ext(r.path); r.value != 0 {
			byEnding[ending] = append(slices.Grow(byEnding[ending], counts[ending]-len(byEnding[ending])), r)
		}
	}
	for _, ending := range slices.Sorted(maps.Keys(byEnding)) {
		value := byEnding[ending][0].value
		differs := func(r frozenResult) bool { return r.value != 0 && r.value != value }
		other := slices.IndexFunc(live, differs)
		if other < 0 || slices.ContainsFunc(byEnding[ending], differs) {
			continue
		}
		example, _, all := commonValue(byEnding[ending])
		if all < 2 {
			continue
		}
		ignored, err := w.ignoresName(ctx, today, example, live[other].path)
		if err != nil {
			return err
		} else if ignored {
			rep.Fail(w.Name, result.Doubtf("%d different files that are named like %s all get the value that random "+
				"bytes get, so it says nothing about them", all, example).With(w.For().PrintContent()))
		}
	}
	return nil
}

// ignoresName reports whether random bytes and another file both get a file's value under its name.
func (w *whole) ignoresName(ctx context.Context, today *pipeline.Reader, name, other string) (bool, error) {
	f, reading, ok, err := w.read(ctx, today, name)
	if ok {
		ok, err = today.ReadsLikeNoise(ctx, w.Corpus, f, reading)
	}
	if !ok || err != nil {
		return false, err
	}
	renamed, _, ok, err := w.read(ctx, today, other)
	if !ok {
		return false, err
	}
	renamed.Name = f.Name
	if reading, err = today.Read(ctx, renamed, runner.ReadOptions{}); err != nil {
		return false, err
	}
	return today.ReadsLikeNoise(ctx, w.Corpus, f, reading)
}

// weighRefusals is for a corpus without a readable fixture.
func (w *whole) weighRefusals(ctx context.Context, rep *report.Report, today *pipeline.Reader, example string) error {
	_, reading, ok, err := w.read(ctx, today, example)
	if !ok {
		return err
	}
	e, err := w.Entry(example)
	if err != nil {
		return err
	}
	doubt, err := today.BrokenSetUp(ctx, w.Corpus, example, e, reading)
	if doubt != nil {
		rep.Fail(w.Name, doubt)
	} else {
		rep.Advise(w.Name, result.Advisef("no fixture is readable, so only refusals are checked; freeze a valid file too"))
	}
	return err
}

// read has a fixture or a sample read in full, unless something is wrong with it that the report has already.
func (w *whole) read(
	ctx context.Context, today *pipeline.Reader, name string,
) (f runner.Fixture, reading runner.Reading, ok bool, err error) {
	if s, isSample := w.samples[name]; isSample {
		f = *s.file
		f.Name = s.name
	} else {
		e, err := w.Entry(name)
		if err == nil {
			f, err = w.Fixture(ctx, corpus.Item{Path: name, Entry: e})
		}
		if err != nil {
			return f, reading, false, context.Cause(ctx)
		}
	}
	reading, err = today.Read(ctx, f, runner.ReadOptions{})
	return f, reading, err == nil, err
}

// commonValue counts the different files that have a value, and those with the value of the
// example. If most files have one value, that is the example's.
func commonValue(results []frozenResult) (example string, same, all int) {
	results = slices.DeleteFunc(results, func(r frozenResult) bool { return r.value == 0 })
	slices.SortFunc(results, func(a, b frozenResult) int {
		if a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		return cmp.Or(cmp.Compare(a.content, b.content), cmp.Compare(a.path, b.path))
	})
	results = slices.CompactFunc(results, func(a, b frozenResult) bool { return a.value == b.value && a.content == b.content })
	if len(results) == 0 {
		return "", 0, 0
	}
	middle := results[len(results)/2]
	for _, r := range results {
		if r.value == middle.value {
			if same++; same == 1 || r.path < example {
				example = r.path
			}
		}
	}
	return example, same, len(results)
}
