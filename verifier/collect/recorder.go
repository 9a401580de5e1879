package collect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/icecore-dev/icecore/corpus/freeze"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/writer"
	"github.com/icecore-dev/icecore/internal/clock"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/internal/scratch"
	"github.com/icecore-dev/icecore/verifier/internal/git"
	"github.com/icecore-dev/icecore/verifier/release"
)

// recorder runs the writers at one release after another. A writer's run is recorded only once
// nothing is left to do for it, so repeating an interrupted command finishes exactly the rest.
type recorder struct {
	*Releases
	opts    freeze.Options
	rep     *report.Report
	started time.Time
	// areas has the area of each writer.
	areas map[string]string
	// runs has the records of the writers' runs, by release.
	runs map[string][]manifest.Written
	// entries has the recorded fixtures that are not retired, and stored the first one with each content.
	entries map[string]*manifest.Entry
	stored  map[content]string
	// own has the fixtures whose entry names a release and a writer.
	own map[runKey][]string
	// sharers has, for each fixture, the releases that it stands for.
	sharers map[string][]string
	// revisited are fixtures of earlier calls, which are reported on at the end.
	revisited []freeze.Candidate
	// needThirdRun has, by release, the outputs whose two runs may have seen the same time on the clock.
	needThirdRun map[string][]*output
	// recorded are the runs that this call recorded.
	recorded map[runKey]bool
}

type runKey struct{ release, writer string }

// output is what one writer wrote at one release.
type output struct {
	writer.Job
	release release.Release
	files   []writer.File
	// varying has the names of the files that a second run wrote differently.
	varying map[string]bool
	// ended is when the first run ended.
	ended time.Time
	// fixtures has, by the name of each file that is in the corpus, the fixture that holds it.
	fixtures map[string]string
	// leftOut says that one of the files was refused, so that the run is not recorded.
	leftOut bool
	// frozeReproducible says that this call froze one of the files as reproducible.
	frozeReproducible bool
}

func (out *output) key() runKey { return runKey{out.release.Name, out.Name} }

// path returns the fixture that a file becomes, unless its bytes are stored already.
func (out *output) path(file writer.File) string {
	return path.Join(out.Writer.Area, file.Fixture.Name)
}

// content is what two files must share for one fixture to stand for both. The ending of
// the name counts, since a decoder may choose its parser by it.
type content struct{ sha256, ending string }

// fileEnding does not match the end of a version, as in sample-v1.2.
var fileEnding = regexp.MustCompile(`\.[A-Za-z]\w*$`)

func contentOf(fixture, sha256 string) content {
	return content{sha256, fileEnding.FindString(path.Base(fixture))}
}

func contentOfFile(file writer.File) content {
	return contentOf(file.Fixture.Name, file.Fixture.SHA256)
}

func (r *recorder) run(ctx context.Context, releases []release.Release, plan map[string][]string) error {
	if err := r.load(ctx); err != nil {
		return err
	}
	defer r.reportSharers()
	for i, rel := range releases {
		writers := slices.DeleteFunc(plan[rel.Name], func(name string) bool { return runOf(r.runs[rel.Name], name) != nil })
		if err := r.revisit(ctx, rel.Name); err != nil {
			return err
		}
		if len(writers) == 0 {
			continue
		}
		r.logf("recording %s (%d of %d)", rel.Name, i+1, len(releases))
		if err := r.record(ctx, rel, writers); err != nil {
			return err
		}
	}
	_, rep, err := freeze.Preview(ctx, r.corpus, r.revisited, r.opts)
	if r.rep.Merge(rep); err != nil {
		return err
	}
	for _, rel := range releases { // Doing these last takes one wait for the clock, not one for each release.
		if err := r.runThirdTime(ctx, rel, r.needThirdRun[rel.Name]); err != nil {
			return err
		}
	}
	recorded, err := r.placeRecorded(ctx)
	if err != nil {
		return err
	}
	return r.reportChangedValues(recorded)
}

// placeRecorded returns the recorded releases, oldest first. It declares those that are out of
// order, since check has no history to tell it which release is the newest.
func (r *recorder) placeRecorded(ctx context.Context) ([]release.Release, error) {
	releases, err := r.builder.Sorted(ctx, slices.Collect(maps.Keys(r.runs)))
	if err != nil || len(releases) < 2 {
		return releases, err
	}
	standings, err := r.builder.Standings(ctx, releases)
	if err != nil {
		return nil, err
	}
	for _, rel := range releases {
		if standings[rel.Name] != git.OutOfOrder || rel.OutOfOrder != nil {
			continue
		}
		if err := r.editor.DeclareRelease(rel.Name, manifest.Release{OutOfOrder: new(true)}); err != nil {
			return nil, err
		}
		r.conclude(r.rep, rel.Name+" came before releases with lower versions, so it now has out_of_order = true, "+
			"and check does not take it for the newest.")
	}
	return r.builder.InOrderOfHistory(ctx, releases, standings)
}

// runOf returns the record of a writer among those of one release, or nil.
func runOf(runs []manifest.Written, writer string) *manifest.Written {
	if i := slices.IndexFunc(runs, func(run manifest.Written) bool { return run.Writer == writer }); i >= 0 {
		return &runs[i]
	}
	return nil
}

// load reads what earlier calls left in the corpus.
func (r *recorder) load(ctx context.Context) (err error) {
	r.entries, r.stored, r.own = map[string]*manifest.Entry{}, map[content]string{}, map[runKey][]string{}
	r.sharers, r.recorded, r.started = map[string][]string{}, map[runKey]bool{}, time.Now()
	r.needThirdRun = map[string][]*output{}
	if r.runs, err = r.corpus.Written(); err != nil {
		return err
	}
	items, err := r.corpus.Entries(ctx)
	for _, item := range items {
		r.remember(item.Path, item.Entry)
	}
	return err
}

func (r *recorder) remember(fixture string, e *manifest.Entry) {
	if e.Retired == "" && e.Kind() == manifest.Recorded && r.entries[fixture] == nil {
		bytes, run := contentOf(fixture, e.SHA256), runKey{e.Release, e.Writer}
		r.entries[fixture], r.stored[bytes], r.own[run] = e, cmp.Or(r.stored[bytes], fixture), append(r.own[run], fixture)
	}
}

// record runs some writers at one release, and freezes what they wrote.
func (r *recorder) record(ctx context.Context, rel release.Release, writers []string) error {
	cited, err := r.Cite(ctx, rel.Name)
	if err != nil {
		r.rep.Fail(r.corpus.Name, err)
		return ctx.Err()
	}
	r.opts.Releases = map[string]manifest.Release{rel.Name: cited}
	dir, err := scratch.New()
	if err != nil {
		return err
	}
	defer scratch.Remove(dir)
	build, err := r.openScreened(ctx, rel)
	if release.IsUnusable(err) {
		r.rep.Fail(r.corpus.Name, result.Doubtf("the release %s does not build, so its writers did not run: %v", rel.Name, err).
			With(r.advice().UnbuiltRelease(rel.Name, rel.Package != "")))
		return nil
	} else if fault.Of(err) == fault.Refused {
		r.rep.Fail(r.corpus.Name, err)
		return nil
	} else if err != nil {
		return err
	}
	outputs, err := r.writeAll(ctx, build, writers, dir)
	build.Close()
	if err != nil {
		return err
	}
	return r.freeze(ctx, rel, outputs)
}

// writeAll returns the outputs of those writers that work, and reports the others.
func (r *recorder) writeAll(ctx context.Context, build *release.Build, writers []string, dir string) (outputs []*output, err error) {
	for i, name := range writers {
		out := &output{Job: writer.Named(r.corpus, name), release: build.Release, fixtures: map[string]string{}}
		out.Writer.Area = r.areas[name]
		if err := r.write(ctx, build, out, filepath.Join(dir, strconv.Itoa(i))); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			r.rep.Fail(r.corpus.Name, err)
		} else {
			outputs = append(outputs, out)
		}
	}
	return outputs, build.Tidy()
}

// write runs a writer, and runs it a second time if it wrote new bytes.
func (r *recorder) write(ctx context.Context, build *release.Build, out *output, dir string) (err error) {
	if len(r.own[out.key()]) > 0 { // This run also stands for the third one, which an earlier call may lack.
		if err := clock.NextSecond(ctx, r.started); err != nil {
			return err
		}
	}
	if out.files, err = build.Write(ctx, out.Job, dir); err != nil {
		return err
	}
	out.ended = time.Now()
	planned, isNew := map[string]string{}, false
	for _, file := range out.files {
		planned[file.Name] = out.path(file)
		isNew = isNew || r.stored[contentOfFile(file)] == "" && r.entries[out.path(file)] == nil
	}
	if _, err := r.editor.CheckWritten(out.written(planned)); err != nil {
		return err
	}
	if err := r.markVarying(ctx, out, nil); err != nil || out.Varies() || !isNew {
		return err
	}
	out.varying, err = r.writeAgain(ctx, build, out)
	return err
}

// writeAgain runs a writer once more, and returns the names of the files that vary.
func (r *recorder) writeAgain(ctx context.Context, build *release.Build, out *output) (map[string]bool, error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove(dir)
	files, err := build.Write(ctx, out.Job, dir)
	if err != nil {
		return nil, err
	}
	return r.builder.Varying(out.files, files), nil
}

// written returns the record of the run, given the fixture that holds each file.
func (out *output) written(fixtures map[string]string, further ...string) manifest.Written {
	all := slices.AppendSeq(slices.Clone(further), maps.Values(fixtures))
	slices.Sort(all)
	run := manifest.Written{Release: out.release.Name, Writer: out.Name, Command: out.Writer.Run, Fixtures: slices.Compact(all)}
	if out.Writer.Each {
		run.Files = fixtures
	}
	return run
}

// runThirdTime runs each writer in a later second than its first run, so that the time is not taken
// for a constant, and then records the run.
func (r *recorder) runThirdTime(ctx context.Context, rel release.Release, outputs []*output) error {
	if len(outputs) == 0 {
		return nil
	}
	build, err := r.builder.Build(ctx, rel)
	if err != nil {
		r.rep.Fail(r.corpus.Name, fmt.Errorf("at the release %s: %w", rel.Name, err))
		return context.Cause(ctx)
	}
	defer build.Close()
	for _, out := range outputs {
		if err := clock.NextSecond(ctx, out.ended); err != nil {
			return err
		}
		varying, err := r.writeAgain(ctx, build, out)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			r.rep.Fail(r.corpus.Name, err)
			continue
		}
		if err = r.markVarying(ctx, out, varying); err == nil && !out.leftOut {
			err = r.addRecord(out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// markVarying corrects each entry of a writer and release that claims to be reproducible,
// unless this call has seen the same bytes, and has not seen them vary.
func (r *recorder) markVarying(ctx context.Context, out *output, varying map[string]bool) error {
	again := map[string]string{}
	for _, file := range out.files {
		if !varying[file.Name] {
			again[out.path(file)] = file.Fixture.SHA256
		}
	}
	for _, fixture := range r.own[out.key()] {
		if e := r.entries[fixture]; e.Reproducible && again[fixture] != e.SHA256 && slices.Equal(e.Command, out.Writer.Run) {
			if r.adviseOfVarying(out); r.committed(ctx, manifest.EntryFile(fixture)) {
				continue // Verify would report the correction as a rewrite.
			}
			if err := r.editor.MarkVarying(fixture); err != nil {
				return err
			}
			e.Reproducible = false
		}
	}
	return nil
}

// committed reports whether HEAD has a file of the corpus.
func (r *recorder) committed(ctx context.Context, name string) bool {
	if r.repo != "" || r.builder.Repo == nil {
		return false
	}
	found, _ := r.builder.Repo.Lookup(ctx, "HEAD", path.Join(r.builder.Folder(), name)) // A branch may have no commit.
	return found.Type == git.File
}
