package forward

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/parallel"
	"github.com/icecore-dev/icecore/internal/result"
)

// rollback is one release or reader at work on the files of a trial.
type rollback struct {
	*Trial
	peer Program

	mu sync.Mutex
	// written has the peer's own files, by writer and name.
	written map[string]map[string]runner.Fixture
	// unread is the first of the fixtures that the peer did not read even before they were rewritten.
	unread *unreadFile
}

type unreadFile struct{ path, how string }

// subject is a path that gets a result: a sample, a fixture that the peer wrote, or both.
type subject struct {
	path   string
	sample *sample
	own    *steps.Recorded
}

// Read has a release or another reader read the files that it must, takes the return trips
// through a release, and adds the results to the report. An error means that it was not tested.
func (t *Trial) Read(ctx context.Context, p Program, progress func(total int)) error {
	program, err := p.Program(ctx)
	if err != nil {
		return err
	}
	r := &rollback{Trial: t, peer: p, written: map[string]map[string]runner.Fixture{}}
	subjects := r.subjects()
	attempts := make([]attempt, len(subjects))
	err = parallel.Each(ctx, len(subjects), program.Reader.Jobs(), func(ctx context.Context, _, i int) error {
		if progress != nil {
			defer progress(len(subjects))
		}
		o, err := r.try(ctx, subjects[i])
		attempts[i] = attemptOf(o)
		return err
	})
	if err = cmp.Or(err, t.walker.Settle(ctx, p.Build)); err != nil {
		return err
	}
	if t.addAll(attempts) == 0 && r.unread != nil && len(t.paths) == 0 {
		return result.Doubtf("it reads no fixture even before the rewrite, so nothing was tried and it may be "+
			"set up wrongly; %s: %s", r.unread.path, r.unread.how)
	}
	return nil
}

func (r *rollback) subjects() (subjects []subject) {
	at, subjects := map[string]int{}, make([]subject, 0, len(r.samples)+len(r.recorded))
	for _, s := range r.samples {
		if s.writer == "" || slices.Contains(r.peer.Reads, s.writer) {
			at[s.path], subjects = len(subjects), append(subjects, subject{path: s.path, sample: s})
		}
	}
	mustRead := func(writer string) bool { return writer == "" || slices.Contains(r.peer.Reads, writer) }
	for _, file := range r.recorded {
		if !r.returns() || !file.WrittenBy(r.peer.Name) || !slices.ContainsFunc(file.Writers(), mustRead) {
			continue
		} else if i, found := at[file.Path]; found {
			subjects[i].own = file
		} else {
			subjects = append(subjects, subject{path: file.Path, own: file})
		}
	}
	return subjects
}

// try returns the outcome on one subject. It has no status if there was nothing to try.
func (r *rollback) try(ctx context.Context, s subject) (none pipeline.Outcome, err error) {
	gap, err := r.gap(s.path, r.peer.Name, true)
	if err != nil {
		return none, err
	}
	k, j := r.caseOf(s.path, r.peer.Name), judge.Judgement{}
	if s.sample != nil {
		if j, err = r.read(ctx, &k, s.sample); err != nil || j.Status == "" {
			return none, err
		}
	}
	switch {
	case j.Status != "" && j.Status != result.OK:
		r.explain(&j)
	case r.returns():
		v, err := r.returnTrips(ctx, s)
		if err != nil || v.Status == "" && s.sample == nil && gap == nil {
			return none, err
		} else if j = judge.Passed; v.Status != "" && v.Status != result.OK {
			j, k.Rules = v.Judgement, v.Case.Rules
		}
	case gap != nil && gap.IsAboutTrip():
		gap = nil // Nothing was tried that the gap is about.
	}
	if j.Status != result.OK {
		j.Remedy = r.corpus.For().KeepRollback(s.path, r.peer.Name)
	}
	return steps.Outcome(r.corpus, k, j, r.peer.Name, gap, r.wrong), nil
}

// readBy has the peer read a file.
func (r *rollback) readBy(ctx context.Context, f runner.Fixture) (runner.Reading, error) {
	reading, err := r.walker.Read(ctx, r.peer.Build, f)
	if reading.Outcome == decoder.Readable {
		r.working.Store(r.peer.Name, true)
	}
	return reading, err
}

// read judges the peer's reading of a sample. It has no status for a rewritten fixture that
// the peer could not read before either.
func (r *rollback) read(ctx context.Context, k *judge.Case, s *sample) (j judge.Judgement, err error) {
	actual, err := r.readBy(ctx, s.file)
	if err != nil {
		return j, err
	}
	var today runner.Reading
	if s.readable && r.corpus.Settings.Writers[s.writer].Values != manifest.ValuesIgnore {
		if today, err = r.walker.Read(ctx, r.walker.Today, s.file); err != nil {
			return j, err
		}
	}
	j = k.Compare(today, actual)
	if j.Status == result.OK || s.writer != "" && j.Status != result.ValueChanged {
		return j, nil
	}
	counterpart, found := r.counterpart(ctx, s)
	if !found {
		return j, context.Cause(ctx)
	}
	own, err := r.readBy(ctx, counterpart)
	switch {
	case err != nil:
		return j, err
	case s.writer == "" && (own.Outcome == decoder.Refused || own.Outcome == runner.Crashed):
		r.noteUnread(s.path, own) // A time-out leaves open whether it could read the fixture.
		return judge.Judgement{}, nil
	case own.Outcome != decoder.Readable || j.Status != result.ValueChanged:
		return j, nil
	}
	// The peer may print less than today's decoder does. That is only so if it cannot tell the
	// sample from its counterpart, and today's decoder cannot either.
	allowed := *k
	if s.writer == "" {
		allowed.Rules = pipeline.NewRoundtrip(r.corpus).Rules
	}
	if allowed.Compare(own, actual).Status != result.OK {
		return j, nil
	}
	ours, err := r.walker.Read(ctx, r.walker.Today, counterpart)
	if ours.Outcome == decoder.Readable && allowed.Compare(ours, today).Status == result.OK {
		return judge.Passed, err
	}
	return j, err
}

// counterpart returns the fixture before its rewrite, or the file that the peer's own writer writes.
func (r *rollback) counterpart(ctx context.Context, s *sample) (f runner.Fixture, found bool) {
	if s.writer == "" {
		return *s.original, true
	} else if !slices.Contains(r.peer.Writes, s.writer) {
		return f, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, ran := r.written[s.writer]; !ran {
		var err error
		if r.written[s.writer], err = r.peer.Write(ctx, s.writer, r.walker.NewFolder()); err != nil {
			r.Report.Advise(r.corpus.Name, result.Advisef("%v\nso only the value that today's decoder gives can pass", err))
		}
	}
	f, found = r.written[s.writer][s.name]
	f.Name = s.file.Name
	return f, found
}

func (r *rollback) noteUnread(path string, reading runner.Reading) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unread == nil || path < r.unread.path {
		r.unread = &unreadFile{path, judge.Describe(reading.Observation)}
	}
}

// explain words a failed reading in terms of what today's build wrote.
func (r *rollback) explain(j *judge.Judgement) {
	switch name := r.peer.Name; j.Status {
	case result.Broke:
		j.Cause = "today's build writes something that " + name + " does not support"
	case result.ValueChanged:
		j.Expected = "readable, with the value that today's decoder gives, or that " + name +
			" gives a file of its own with the same content"
		j.Cause = cmp.Or(j.Changes.Cause, name+" silently misreads something that today's build writes")
	}
}
