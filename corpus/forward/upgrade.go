package forward

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/pipeline"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/steps"
	"github.com/icecore-dev/icecore/internal/parallel"
	"github.com/icecore-dev/icecore/internal/result"
)

// upgrade is the paths of one fixture and step. They share one result.
type upgrade struct {
	fixture string
	step    steps.Step
	walks   []*walk
}

// walk is a path while the releases take their steps on it.
type walk struct {
	steps.Path
	// file is what the steps so far have left.
	file runner.Fixture
	// after is the index of the release that wrote the file.
	after int
	// oneStep ends the walk after one release. Where several releases wrote the same bytes, only the
	// oldest goes through all the later ones, so the work grows with releases times files.
	oneStep, ended bool
}

// Upgrade takes each release's recorded files through the later releases, and then today's build. The
// releases are in order, oldest first. If any steps are named, it takes only those. It returns the oldest
// release at which a path started, if there is one.
func (t *Trial) Upgrade(ctx context.Context, releases []*steps.Build, only []string) (oldest string, err error) {
	upgrades, err := t.planUpgrades(ctx, releases, only)
	if err != nil {
		return "", err
	}
	// One release at a time takes its step on every path, so that only one is running.
	for i, release := range releases {
		var walks []*walk
		for _, u := range upgrades {
			for _, w := range u.walks {
				if w.after < i && !w.ended && release.Takes(w.Step) {
					walks = append(walks, w)
				}
			}
		}
		err := t.advance(ctx, release, walks)
		if release.Stop(); err != nil {
			return "", fmt.Errorf("the upgrade paths could not be taken through %s: %w", release.Name, err)
		}
	}
	attempts := make([]attempt, len(upgrades))
	err = parallel.Each(ctx, len(upgrades), t.walker.Jobs(), func(ctx context.Context, _, i int) error {
		o, err := t.judgeUpgrade(ctx, upgrades[i])
		attempts[i] = attemptOf(o)
		return err
	})
	if err = cmp.Or(err, t.walker.Settle(ctx, t.walker.Today)); err != nil || len(upgrades) == 0 {
		return "", err
	}
	t.addAll(attempts)
	first := slices.MinFunc(upgrades, func(a, b *upgrade) int { return a.walks[0].after - b.walks[0].after })
	return first.walks[0].Writer, nil
}

func (t *Trial) planUpgrades(ctx context.Context, releases []*steps.Build, only []string) ([]*upgrade, error) {
	byFile := make([][]*upgrade, len(t.recorded))
	err := parallel.Each(ctx, len(t.recorded), t.walker.Jobs(), func(ctx context.Context, _, n int) error {
		r := t.recorded[n]
		var starts []int
		for i, release := range releases[:max(0, len(releases)-1)] { // Check takes the newest one's files.
			if r.WrittenBy(release.Name) {
				starts = append(starts, i)
			}
		}
		if len(starts) == 0 {
			return nil
		}
		file, usable, err := t.start(ctx, r.Path)
		for _, step := range steps.Of(t.corpus.Settings, r.Writers()...) {
			if !usable || !t.walker.Today.Takes(step) || len(only) > 0 && !slices.Contains(only, step.Name) {
				continue
			}
			u := &upgrade{fixture: r.Path, step: step}
			for _, i := range starts {
				path := steps.Path{Writer: releases[i].Name, Start: file, Step: step}
				u.walks = append(u.walks, &walk{Path: path, file: file, after: i, oneStep: i != starts[0]})
			}
			byFile[n] = append(byFile[n], u)
		}
		return err
	})
	return slices.Concat(byFile...), err
}

// advance has one release take its step on some paths. It is left out of a path if it can open the file
// neither as it was written nor as it is by now, since its users cannot have taken that step.
func (t *Trial) advance(ctx context.Context, release *steps.Build, walks []*walk) error {
	if len(walks) == 0 {
		return nil
	}
	program, err := release.Program(ctx)
	if err != nil {
		return err
	}
	unread := make([]string, len(walks))
	var stepped atomic.Bool
	err = parallel.Each(ctx, len(walks), program.Reader.Jobs(), func(ctx context.Context, _, i int) error {
		w := walks[i]
		m, err := t.walker.Take(ctx, release, w.Step, w.file)
		if err != nil || m.Unsupported || m.Installed {
			return err
		}
		if m.Status != "" {
			if opens, err := t.opensAny(ctx, release, w.Start, w.file); err != nil || !opens {
				unread[i] = w.Start.Name
				return err
			}
		}
		stepped.Store(true)
		w.Builds, w.file, w.ended = append(w.Builds, release), m.File, m.Status != "" || w.oneStep
		return nil
	})
	if err = cmp.Or(err, t.walker.Settle(ctx, release)); err != nil {
		return err
	}
	if unread = slices.DeleteFunc(unread, func(name string) bool { return name == "" }); len(unread) == 0 {
		return nil
	}
	if _, works := t.working.Load(release.Name); !works && !stepped.Load() {
		if opens, err := t.opensOwn(ctx, release); err != nil || !opens {
			return cmp.Or[error](err, result.Doubtf("it opens none of the files that it was given, such as %s, "+
				"so it may be set up wrongly; upgrade_since in [forward] leaves older releases out", unread[0]))
		}
	}
	t.conclude(release.Name + " is not on the upgrade paths of the files that it cannot open, such as " + unread[0] + ".")
	return nil
}

// opensAny reports whether a release may open one of some files. A time-out leaves that open.
func (t *Trial) opensAny(ctx context.Context, release *steps.Build, files ...runner.Fixture) (bool, error) {
	for _, f := range files {
		m, err := t.walker.Take(ctx, release, steps.Open, f)
		if err != nil || m.Status != result.Broke && m.Status != result.Crashed {
			return true, err
		}
	}
	return false, nil
}

func (t *Trial) opensOwn(ctx context.Context, release *steps.Build) (bool, error) {
	all, err := steps.RecordedFiles(ctx, t.corpus)
	if err != nil {
		return false, err
	}
	var own []runner.Fixture
	for _, r := range all {
		if r.WrittenBy(release.Name) {
			own = append(own, t.corpus.Unhashed(r.Path, r.Entry))
		}
	}
	return t.opensAny(ctx, release, own...)
}

// judgeUpgrade ends each walk with today's build. The outcome has no status if no step changed the file.
func (t *Trial) judgeUpgrade(ctx context.Context, u *upgrade) (none pipeline.Outcome, err error) {
	reader := manifest.UpgradeReader(u.step.Name)
	gap, err := t.gap(u.fixture, reader, true)
	if err != nil {
		return none, err
	}
	var failed []steps.Verdict
	tried := gap != nil
	for _, w := range u.walks {
		for p := w.Path; len(p.Builds) > 0; {
			whole := p
			whole.Builds = append(slices.Clip(p.Builds), t.walker.Today)
			v, err := t.walker.Try(ctx, whole)
			if err != nil {
				return none, err
			} else if v.Status != result.OK && t.excused(u.fixture, &v) {
				break
			}
			if tried = tried || v.Changed || u.step != steps.Open; v.Status == result.OK {
				break
			}
			if failed = append(failed, v); v.Path.OnlyToday() {
				break
			}
			// The failure may hide another among the releases that have no part in it.
			p.Builds = slices.DeleteFunc(slices.Clone(p.Builds), func(b *steps.Build) bool {
				return slices.Contains(v.Path.Builds, b)
			})
			if opens, err := t.opensFirst(ctx, p); err != nil {
				return none, err
			} else if !opens {
				break
			}
		}
	}
	k, j := t.caseOf(u.fixture, reader), judge.Passed
	if len(failed) > 0 {
		v := steps.Combine(failed)
		j, k.Rules = v.Judgement, v.Case.Rules
		j.Signature = strings.TrimSpace(v.Route() + " " + j.Signature)
		j.Remedy = t.corpus.For().KeepUpgrade(u.fixture, reader)
	} else if !tried {
		return none, nil
	}
	return steps.Outcome(t.corpus, k, j, reader, gap, t.wrong), nil
}

// opensFirst reports whether the first release of a path can take the file as it was written. It
// cannot if it needs the migration of a release that was left out.
func (t *Trial) opensFirst(ctx context.Context, p steps.Path) (bool, error) {
	if len(p.Builds) == 0 {
		return false, nil
	}
	return t.opensAny(ctx, p.Builds[0], p.Start)
}
