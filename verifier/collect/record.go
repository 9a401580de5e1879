package collect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icecore-dev/icecore/corpus/freeze"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/writer"
	"github.com/icecore-dev/icecore/internal/clock"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/internal/scratch"
	"github.com/icecore-dev/icecore/verifier/release"
)

// Record runs a command at the root of a fresh checkout of a release, and freezes
// what it writes to {out} under a path of the corpus. The command runs twice, in
// two places, and the entry says whether both runs wrote the same.
func (r *Releases) Record(ctx context.Context, fixture, name string, command []string, opts freeze.Options) (*report.Report, error) {
	if !strings.Contains(strings.Join(command, " "), "{out}") {
		return nil, fault.Invalid.Errorf("the command must write the fixture to {out}, and does not mention it; for one that prints it, use: sh -c 'mytool dump > \"$0\"' {out}")
	}
	if area, ok := r.corpus.Settings.AreaOf(fixture); !ok || r.corpus.Settings.Areas[area].Kind != manifest.Recorded {
		return nil, fault.Invalid.Errorf("%s is not in a recorded area", fixture)
	}
	cited, err := r.Cite(ctx, name)
	if err != nil {
		return nil, err
	}
	chosen, err := r.choose(ctx, "", []string{name}, false, nil)
	if err != nil {
		return nil, err
	}
	if e, err := r.corpus.Entry(fixture); err == nil && e.Retired == "" && e.Release == name && slices.Equal(e.Command, command) {
		rep, err := r.Freeze(ctx, []freeze.Candidate{r.existing(fixture, name)}, opts) // The command has run already.
		return rep, cmp.Or(err, r.keepLocks(ctx, name, opts))
	}
	if cited.Package != "" && r.corpus.Settings.Packages != nil {
		build, err := r.openScreened(ctx, chosen[0])
		if err != nil {
			return nil, fmt.Errorf("at the release %s: %w", name, err)
		}
		build.Close()
	}
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove(dir)
	job := writer.Command(r.corpus, command, fixture)
	files, err := r.builds(ctx).Write(ctx, chosen[0], job, filepath.Join(dir, "first"))
	if err != nil {
		return nil, err
	}
	// Another folder and another second keep a path or the time from passing for a constant.
	if err := clock.NextSecond(ctx, time.Now()); err != nil {
		return nil, err
	}
	second, err := r.builds(ctx).Write(ctx, chosen[0], job, filepath.Join(dir, "second"))
	if err != nil {
		return nil, err
	}
	out, reproducible := files[0].Fixture.Path, len(r.builder.Varying(files, second)) == 0
	opts.Releases = map[string]manifest.Release{name: cited}
	rep, err := r.Freeze(ctx, []freeze.Candidate{{Path: fixture, Source: out, Provenance: manifest.Provenance{Release: name, Command: command, Reproducible: reproducible}}}, opts)
	if err == nil && !reproducible && rep.Results[0].Status == result.Frozen {
		rep.Advise(r.corpus.Name, result.Advisef("two runs of the command wrote different bytes, so `verify --reproduce` cannot prove the fixture, and reports it as cited"))
	}
	if err == nil && rep.Results[0].Status.Passes() {
		err = r.keepLocks(ctx, name, opts)
	}
	return rep, err
}

// RecordOptions say at which releases the writers run.
type RecordOptions struct {
	// Tags is a glob of tags and declared releases. Releases names some in its place.
	Tags     string
	Releases []string
	// Area is as for [corpus.Corpus.ChooseArea]. A writer's own area comes first.
	Area string
}

// RecordWriters runs each of the corpus's writers at each release that it has not run at
// yet, oldest first, and freezes what they write. A writer or a release that fails is an
// error in the report, and the others go on.
func (r *Releases) RecordWriters(ctx context.Context, what RecordOptions, opts freeze.Options) (*report.Report, error) {
	settings := r.corpus.Settings
	if len(settings.Writers) == 0 {
		return nil, fault.Invalid.Errorf("%s has no writers; add a [writers.NAME] table with run = [..., \"{out}\"], or record one file with `icecore record PATH --release R -- COMMAND...`",
			r.advice().Path(manifest.SettingsFile))
	}
	rec := &recorder{Releases: r, opts: opts, rep: &report.Report{Command: "record", Log: true}, areas: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(settings.Writers)) {
		if settings.Writers[name].By != "" { // Another implementation writes that sample, and no release does.
			continue
		}
		var err error
		if rec.areas[name], err = r.corpus.ChooseArea(cmp.Or(settings.Writers[name].Area, what.Area), manifest.Recorded); err != nil {
			return nil, err
		}
	}
	releases, err := r.choose(ctx, what.Tags, what.Releases, false, rec.rep)
	if err != nil {
		return nil, err
	}
	if len(what.Releases) == 0 {
		releases = slices.DeleteFunc(releases, func(rel release.Release) bool { return rel.Skip != "" || r.skipsPrereleases() && rel.Prerelease() })
	}
	plan, err := r.writersAt(ctx, releases)
	if err != nil {
		return nil, err
	} else if len(plan) == 0 {
		return nil, fault.Refused.Errorf("no writer runs at any of those releases, so nothing was recorded; look at since and until of the writers, and at skip and prereleases")
	}
	err = rec.run(ctx, releases, plan)
	r.warn(rec.rep)
	return rec.rep, err
}

// writersAt returns, for each release that has any, the writers whose since and until allow it.
func (r *Releases) writersAt(ctx context.Context, releases []release.Release) (map[string][]string, error) {
	plan := map[string][]string{}
	for _, rel := range releases {
		if writers, err := r.builds(ctx).WritersAt(ctx, rel.Name); err != nil {
			return nil, err
		} else if len(writers) > 0 {
			plan[rel.Name] = writers
		}
	}
	return plan, nil
}
