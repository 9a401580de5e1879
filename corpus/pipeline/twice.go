package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/internal/disk"
	"github.com/icecore-dev/icecore/corpus/internal/process"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/value"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/clock"
	"github.com/icecore-dev/icecore/internal/parallel"
)

// This file reads a file twice, in two processes, so that its result can be stored.
//
// A worker may keep state from one file to the next, so a second reading is made alone, in a
// process of its own. For a large batch that would be slow. The batch is then read ahead in
// opposite orders, by different workers, and a few files are read alone. Only if some result
// differs does every file get a process.

const (
	// smallBatch is the largest number of files that are each read alone in any case.
	smallBatch = 16
	// Of a larger batch, this many evenly spaced files are read alone, and this many of the smallest.
	spacedAlone, smallestAlone = 4, 3
	// filesPerWorker keeps a machine with many cores from starting a worker for every few files.
	filesPerWorker = 25
	// maxLoaded is the size of the largest file that is sent from memory.
	maxLoaded = 1 << 20
)

// batch is the files that a reader is about to be given.
type batch struct {
	files []runner.Fixture
	// ahead has the readings by name, if the files were read ahead. Their values are in values.
	ahead  map[string]*readAhead
	values process.Spool
	// differs says that some reading depended on the worker that made it.
	differs atomic.Bool
}

// readAhead is a file's first reading.
type readAhead struct {
	file       runner.Fixture
	size       int // It is 0 for a file that was not loaded.
	first      runner.Reading
	start, end time.Time
	// The value lies at these offsets of the batch's values, and has this digest.
	from, to int64
	digest   string
	// secondMessage is all that a second reading which agrees can add.
	secondMessage string
}

// BatchOptions apply where a batch is read ahead.
type BatchOptions struct {
	// Features keeps those in the readings.
	Features bool
	// Progress is called twice for each file. Calls may overlap.
	Progress func()
}

// Begin tells a reader which files it is about to read twice, in one call of [Run] or several.
// A worker reads a large batch at once. The caller must call [Reader.End]. An optional
// reader's failure is left in [Reader.Err].
func (r *Reader) Begin(ctx context.Context, c *corpus.Corpus, files []runner.Fixture, opts BatchOptions) error {
	r.batch = &batch{files: files}
	if len(files) <= smallBatch || !runner.SharesProcesses(r.Reader) || r.Err() != nil {
		return nil
	}
	return r.giveUp(ctx, r.batch.readAhead(ctx, r.Reader, c.Case(""), opts))
}

// End frees what [Reader.Begin] kept.
func (r *Reader) End() {
	if r.batch != nil {
		r.batch.values.Close()
		r.batch = nil
	}
}

// LargestValue returns the size of the largest value that was read ahead, if any was.
func (r *Reader) LargestValue() (size int64, known bool) {
	if r.batch == nil || r.batch.ahead == nil || r.batch.differs.Load() {
		return 0, false
	}
	for _, a := range r.batch.ahead {
		size = max(size, a.to-a.from)
	}
	return size, true
}

func (b *batch) readAhead(ctx context.Context, reader runner.Reader, k judge.Case, opts BatchOptions) error {
	n := len(b.files)
	all, jobs := make([]readAhead, n), min(reader.Jobs(), max(2, n/filesPerWorker))
	first := runner.ReadOptions{Expect: runner.Expectation{NoFeatures: !opts.Features}}
	var storing sync.Mutex
	err := parallel.Each(ctx, n, jobs, func(ctx context.Context, _, i int) (err error) {
		defer opts.Progress()
		a := &all[i]
		a.file, a.start = b.files[i], time.Now()
		file := loaded(a.file)
		a.size = len(file.Data)
		a.first, err = reader.Read(ctx, file, first)
		a.end, a.digest = time.Now(), value.Value{Bytes: a.first.Value}.Digest()
		storing.Lock()
		defer storing.Unlock()
		a.from = b.values.Size()
		_, _ = b.values.Write(a.first.Value) // Reading it back reports a failure.
		a.to, a.first.Value = b.values.Size(), nil
		return err
	})
	if err != nil {
		return err
	}
	again := runner.ReadOptions{Again: true, Round: runner.NewRound()}
	err = parallel.Each(ctx, n, jobs, func(ctx context.Context, _, i int) error {
		defer opts.Progress()
		return b.compare(ctx, reader, &k, &all[n-1-i], again)
	})
	if err != nil {
		return err
	}
	alone := chooseAlone(all)
	err = parallel.Each(ctx, len(alone), jobs, func(ctx context.Context, _, i int) error {
		return b.compare(ctx, reader, &k, alone[i], runner.ReadOptions{Again: true, Alone: true})
	})
	b.ahead = make(map[string]*readAhead, n)
	for i := range all {
		b.ahead[all[i].file.Name] = &all[i]
	}
	return errors.Join(err, runner.Settle(ctx, reader))
}

// chooseAlone returns the files of a large batch that are read alone. Those at both ends were each
// the first that some worker read. The smallest readable ones are the likeliest to lack
// something that other files supplied.
func chooseAlone(all []readAhead) []*readAhead {
	var spaced, smallest []*readAhead
	for i := range spacedAlone {
		spaced = append(spaced, &all[(i+1)*len(all)/(spacedAlone+1)])
	}
	for i := range all {
		if a := &all[i]; a.size > 0 && a.first.Outcome == decoder.Readable && !slices.Contains(spaced, a) {
			smallest = append(smallest, a)
			slices.SortStableFunc(smallest, func(a, b *readAhead) int { return a.size - b.size })
			smallest = smallest[:min(len(smallest), smallestAlone)]
		}
	}
	return append(spaced, smallest...)
}

// loaded returns a small file with its bytes, which are quicker to send than a stream.
func loaded(f runner.Fixture) runner.Fixture {
	if !f.Folder && f.Data == nil {
		f.Data, _ = disk.Read(f.Path, maxLoaded) // Without data the runner opens it, and reports what fails.
	}
	return f
}

// compare reads a file again, and notes if the result is not that of the first reading.
func (b *batch) compare(ctx context.Context, reader runner.Reader, k *judge.Case, a *readAhead, opts runner.ReadOptions) error {
	if b.differs.Load() || failed(a.first) {
		return nil
	}
	if !clock.Passed(a.end) {
		first, err := b.reading(a)
		if err = cmp.Or(err, outlastClock(ctx, k, first, a.start, a.end)); err != nil {
			return err
		}
	}
	opts.Expect = runner.Expectation{Digest: a.digest, NoFeatures: true}
	second, err := reader.Read(ctx, loaded(a.file), opts)
	if err != nil {
		return err
	}
	a.secondMessage = second.Message
	both := judge.TwoReadings{Path: a.file.Name, First: a.first, Second: second, Settings: k.Settings, Rules: k.Rules}
	if second.SameValue || value.HasDigest(second.Value, a.digest) {
		onlyOutcome := *k.Settings // The values are equal, and need not be parsed.
		onlyOutcome.Values, both.Settings = manifest.ValuesIgnore, &onlyOutcome
	} else if both.First, err = b.reading(a); err != nil {
		return err
	}
	if _, differs := both.Take(); differs != nil {
		b.differs.Store(true)
	}
	return nil
}

// reading returns a first reading with its value.
func (b *batch) reading(a *readAhead) (first runner.Reading, err error) {
	first = a.first
	first.Value, err = b.values.Slice(a.from, a.to)
	return first, err
}

// readBefore returns what was read ahead of this very file, or nil.
func (r *Reader) readBefore(f runner.Fixture) *readAhead {
	if r.batch == nil {
		return nil
	}
	if a := r.batch.ahead[f.Name]; a != nil && a.file.Path == f.Path && slices.Equal(a.file.Modes, f.Modes) {
		return a
	}
	return nil
}

// readFirst makes an outcome's first reading.
func (o *Outcome) readFirst(ctx context.Context, item *Item, opts runner.ReadOptions) (err error) {
	if a := o.Reader.readBefore(item.Fixture); a != nil {
		o.start, o.end = a.start, a.end
		o.First, err = o.Reader.batch.reading(a)
		return err
	}
	o.start = time.Now()
	o.first, err = item.open(ctx, o.Reader, opts)
	o.First, o.end = o.first.First, time.Now()
	return err
}

// readSecond makes an outcome's second reading.
func (o *Outcome) readSecond(ctx context.Context, item *Item) (err error) {
	o.Second = o.First
	if failed(o.First) {
		return nil
	}
	if a := o.Reader.readBefore(item.Fixture); a != nil && !o.Reader.batch.differs.Load() {
		o.Second.Message = a.secondMessage
		return nil
	}
	if err := outlastClock(ctx, &o.Case, o.First, o.start, o.end); err != nil {
		return err
	}
	o.second, err = item.open(ctx, o.Reader, runner.ReadOptions{Again: true, Alone: true})
	if bytes.Equal(o.second.First.Value, o.First.Value) {
		o.second.First.Value = o.First.Value // One copy is enough.
	}
	o.Second = o.second.First
	return err
}

func failed(r runner.Reading) bool {
	return r.Outcome != decoder.Readable && r.Outcome != decoder.Refused
}

// outlastClock waits for the next second if a reading seems to contain the time at which it
// was made, since a clock would otherwise be taken for a constant.
func outlastClock(ctx context.Context, k *judge.Case, r runner.Reading, start, end time.Time) error {
	text := fmt.Append(nil, r.Message, r.Facts)
	contains := func(part string) bool {
		return bytes.Contains(text, []byte(part)) || k.Settings.Values != manifest.ValuesIgnore && bytes.Contains(r.Value, []byte(part))
	}
	hasTime := func(t time.Time) bool {
		return contains(t.UTC().Format(":04:05")) || contains(strconv.FormatInt(t.Unix(), 10))
	}
	if hasTime(end) || start.Unix() != end.Unix() && hasTime(start) {
		return clock.NextSecond(ctx, end)
	}
	return nil
}
