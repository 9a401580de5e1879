package forward

import (
	"context"
	"fmt"
	"strings"

	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/result"
)

// returns reports whether files make return trips through the peer.
func (r *rollback) returns() bool {
	return r.peer.Write != nil && r.corpus.Settings.Forward.ReturnsTrips()
}

// trips returns the return trips of a subject. Writing a sample is a step of today's build too,
// so a release's step may follow it at once. Each trip is also read before today's last step, which
// may repair what the release did.
func (r *rollback) trips(ctx context.Context, s subject) (trips []steps.Path, err error) {
	today, peer, settings := r.walker.Today, r.peer.Build, r.corpus.Settings
	add := func(p steps.Path, builds ...*steps.Build) {
		if p.Builds = builds; today.Takes(p.Step) && peer.Takes(p.Step) {
			trips = append(trips, p)
		}
	}
	switch sample := s.sample; {
	case sample == nil || !sample.readable:
	case sample.writer == "":
		add(steps.Path{Start: sample.file, Step: steps.Roundtrip}, peer)
		add(steps.Path{Start: sample.file, Step: steps.Roundtrip}, peer, today)
	default:
		for _, step := range steps.Of(settings, sample.writer) {
			add(steps.Path{Start: sample.file, Step: step}, peer)
			add(steps.Path{Start: sample.file, Step: step}, today, peer)
			add(steps.Path{Start: sample.file, Step: step}, today, peer, today)
		}
	}
	if s.own == nil {
		return trips, nil
	}
	file, usable, err := r.start(ctx, s.own.Path)
	if err != nil || !usable {
		return trips, err
	}
	if m, err := r.walker.Take(ctx, peer, steps.Open, file); err != nil || m.Status != "" {
		return trips, err // Nobody rolls back with a file that the release never could open.
	}
	for _, step := range steps.Of(settings, s.own.Writers()...) {
		if step != steps.Roundtrip { // Its rewrite is the subject's sample.
			add(steps.Path{Writer: peer.Name, Start: file, Step: step}, today, peer)
			add(steps.Path{Writer: peer.Name, Start: file, Step: step}, today, peer, today)
		}
	}
	return trips, nil
}

// returnTrips takes the return trips of a subject. The verdict has no status if none changed the file.
func (r *rollback) returnTrips(ctx context.Context, s subject) (none steps.Verdict, err error) {
	trips, err := r.trips(ctx, s)
	if err != nil {
		return none, err
	}
	var failed []steps.Verdict
	changed := false
	for _, p := range trips {
		if len(failed) > 0 && failed[len(failed)-1].Path.Step == p.Step && failed[len(failed)-1].Path.Start.Path == p.Start.Path {
			continue // A longer trip with the same step shows nothing new.
		}
		v, err := r.walker.Try(ctx, p)
		if err == nil && v.Status == result.OK && len(p.Builds) == 3 && p.Step != steps.Roundtrip {
			v, err = r.readAfter(ctx, v)
		}
		if err != nil {
			return none, err
		}
		if changed = changed || v.Changed; v.Status != result.OK && !r.excused(s.path, &v) {
			failed = append(failed, r.explainTrip(v))
		}
	}
	if len(failed) > 0 {
		return steps.Combine(failed), nil
	} else if changed {
		return steps.Verdict{Judgement: judge.Passed}, nil
	}
	return none, nil
}

// readAfter has the peer read a file after today's step on it, since a release may well edit a file that
// it no longer reads. The values are compared if the two decoders agreed on the file before the step.
func (r *rollback) readAfter(ctx context.Context, v steps.Verdict) (steps.Verdict, error) {
	p := v.Path
	m, err := r.walker.Take(ctx, r.walker.Today, p.Step, p.Start)
	if err != nil || !m.Changed {
		return v, err
	}
	compare := func(f runner.Fixture) (judge.Judgement, error) {
		today, err := r.walker.Read(ctx, r.walker.Today, f)
		if err != nil || today.Outcome != decoder.Readable {
			return judge.Passed, err
		}
		actual, err := r.readBy(ctx, f)
		k := r.caseOf(p.Start.Name, r.peer.Name)
		return k.Compare(today, actual), err
	}
	after, err := compare(m.File)
	if err != nil || after.Status == result.OK {
		return v, err
	}
	if after.Status == result.ValueChanged {
		if before, err := compare(p.Start); err != nil || before.Status != result.OK {
			return v, err
		}
	}
	r.explain(&after)
	v.Judgement, v.Path.Builds = after, []*steps.Build{r.walker.Today}
	v.Describe(r.peer.Build)
	v.Path.Builds = append(v.Path.Builds, r.peer.Build)
	return v, nil
}

func (r *rollback) explainTrip(v steps.Verdict) steps.Verdict {
	if v.Path.Step == steps.Roundtrip {
		v.Status = result.RoundtripFailed
	}
	if v.Path.Step == steps.Roundtrip && !v.Path.OnlyToday() {
		v.Cause = fmt.Sprintf("after a rollback, %s would lose data or fail when it saves the file; "+
			"if the releases cannot run [roundtrip], set return_trip = false in [forward]", r.peer.Name)
	}
	if v.Path.Step != steps.Roundtrip || len(v.Path.Builds) > 1 || v.Path.OnlyToday() {
		v.Signature = strings.TrimSpace(manifest.TripMark + v.Route() + " " + v.Signature)
	}
	return v
}
