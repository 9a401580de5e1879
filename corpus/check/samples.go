package check

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/sample"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
)

// WriteSamples runs the writers of the samples that the options select. The caller closes the set.
func (o *Options) WriteSamples(ctx context.Context, c *corpus.Corpus, readers pipeline.Readers) (*sample.Set, error) {
	opts := sample.Options{Build: o.Build, Write: o.Write, Readers: readers}
	if opts.Build == nil {
		opts.Build, _ = o.Decoder.(*runner.Runner)
	}
	_, opts.Patterns = c.SplitSamples(o.Only)
	if opts.Build == nil && opts.Write == nil || len(o.Only) > 0 && len(opts.Patterns) == 0 {
		return new(sample.Set), nil
	}
	named := opts.Patterns
	if o.Run != "" && len(named) == 0 {
		opts.Patterns = []string{o.Run}
	}
	set, err := sample.Write(ctx, c, opts)
	if err == nil {
		if err = set.Unmatched(named); err != nil {
			set.Close()
		}
	}
	return set, err
}

// judgeSamples adds the results on today's samples. It drops their recorded entries to save memory.
func (k *checker) judgeSamples(ctx context.Context, set *sample.Set) error {
	first := len(k.results)
	var mu sync.Mutex
	err := set.Judge(ctx, k.Decoder, k.readers, func(item *sample.Item) error {
		mu.Lock()
		defer mu.Unlock()
		k.whole.addSample(item)
		for _, o := range item.Outcomes(k.readers) {
			k.results = append(k.results, item.Result(k.Corpus, &o))
		}
		item.Recorded.Entry = nil // It is the largest part of a sample.
		return nil
	})
	slices.SortStableFunc(k.results[first:], func(a, b report.Result) int { return strings.Compare(a.Path, b.Path) })
	return err
}

// sayUntried adds what a check of the whole corpus leaves to check --forward.
func (k *checker) sayUntried(rep *report.Report, set *sample.Set) {
	say := func(text string) {
		command := plain.Command(k.For().WithDecoder("check", "--forward")...)
		rep.Conclusions = append(rep.Conclusions, result.Notice{Corpus: k.Name, Message: text + "`" + command + "`"})
	}
	if k.Settings.Forward != nil {
		say("[forward] was not run, so this says nothing about a rollback; to run it: ")
	}
	if len(set.Slow) > 0 {
		say("the writers with in_check = false were not run (" + strings.Join(set.Slow, ", ") + "); to run them: ")
	}
}
