package collect

import (
	"context"
	"slices"

	"github.com/icecore-dev/icecore/corpus/freeze"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/writer"
	"github.com/icecore-dev/icecore/verifier/release"
)

// pending is a file of a writer that no fixture holds yet.
type pending struct {
	out  *output
	file *writer.File
}

// freeze stores what the writers wrote at one release, and records the runs that are complete.
//
// The new bytes come first. If one of those files is left out, its run will be repeated anyway,
// so the release is not yet asked about the files whose bytes are stored already.
func (r *recorder) freeze(ctx context.Context, rel release.Release, outputs []*output) error {
	var fresh, shared []pending
	for _, out := range outputs {
		for i, file := range out.files {
			fixture := r.stored[contentOfFile(file)]
			if e := r.entries[out.path(file)]; e != nil && e.Writer == out.Name && e.Release == rel.Name {
				fixture = out.path(file) // An earlier call froze it. If the bytes vary, the first ones stay.
			}
			switch {
			case fixture == "":
				fresh = append(fresh, pending{out, &out.files[i]})
			case r.entries[fixture].Release == rel.Name && r.entries[fixture].Writer != "":
				out.fixtures[file.Name], r.revisited = fixture, append(r.revisited, r.existing(fixture, rel.Name))
			default:
				shared = append(shared, pending{out, &out.files[i]})
			}
		}
	}
	if err := r.freezeNew(ctx, rel, fresh); err != nil {
		return err
	}
	disputed, err := r.reuse(ctx, rel, slices.DeleteFunc(shared, func(p pending) bool { return p.out.leftOut }))
	if err == nil {
		err = r.freezeNew(ctx, rel, disputed)
	}
	if err == nil {
		err = r.checkTwins(rel, outputs)
	}
	for i := 0; i < len(outputs) && err == nil; i++ {
		err = r.finish(ctx, outputs[i])
	}
	return err
}

// freezeNew makes one fixture of each distinct content among the files.
func (r *recorder) freezeNew(ctx context.Context, rel release.Release, files []pending) error {
	candidates := make([]freeze.Candidate, 0, len(files))
	index := map[content]int{}
	for _, p := range files {
		out, file := p.out, *p.file
		if i, seen := index[contentOfFile(file)]; seen {
			candidates[i].MayBeRefused = candidates[i].MayBeRefused && out.Writer.MayBeRefused(file.Name)
			continue
		}
		index[contentOfFile(file)] = len(candidates)
		candidates = append(candidates, freeze.Candidate{
			Path: out.path(file), Source: file.Fixture.Path, MayBeRefused: out.Writer.MayBeRefused(file.Name),
			Provenance: manifest.Provenance{
				Release: rel.Name, Writer: out.Name, Command: out.Writer.Run,
				Reproducible: !out.Varies() && !out.varying[file.Name],
			},
		})
	}
	if len(candidates) == 0 {
		return nil
	}
	rep, err := r.freezeAsking(ctx, candidates, r.opts)
	if r.rep.Merge(rep); err != nil {
		return err
	}
	frozen := passing(rep)
	for _, p := range files {
		fixture := candidates[index[contentOfFile(*p.file)]].Path
		if !frozen[fixture] {
			p.out.leftOut = true
			continue
		}
		e, err := r.corpus.Entry(fixture)
		if err != nil {
			return err
		}
		r.remember(fixture, e)
		p.out.fixtures[p.file.Name] = fixture
		p.out.frozeReproducible = p.out.frozeReproducible || e.Reproducible && e.Writer == p.out.Name
	}
	return nil
}

// passing returns, for each path in a report, whether its result passes.
func passing(rep *report.Report) map[string]bool {
	passes := make(map[string]bool, len(rep.Results))
	for _, one := range rep.Results {
		passes[one.Path] = one.Status.Passes()
	}
	return passes
}

// reuse lets the stored fixtures stand for files with the same bytes. It returns the files that need a
// fixture of their own, since the release gives them another meaning than today's decoder or the fixture.
func (r *recorder) reuse(ctx context.Context, rel release.Release, files []pending) (disputed []pending, err error) {
	var candidates []freeze.Candidate
	index := map[string]int{}
	for _, p := range files {
		fixture := r.stored[contentOfFile(*p.file)]
		if _, seen := index[fixture]; !seen {
			candidate := r.existing(fixture, rel.Name)
			candidate.MayBeRefused = p.out.Writer.MayBeRefused(p.file.Name)
			index[fixture], candidates = len(candidates), append(candidates, candidate)
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	answers, rep, err := r.previewAsking(ctx, candidates, r.opts, r.options.Asking != AskNever)
	if err != nil {
		return nil, err
	}
	rep.Results = slices.DeleteFunc(rep.Results, func(one report.Result) bool { return answers[index[one.Path]].Disagrees })
	r.rep.Merge(rep)
	stands := passing(rep)
	for _, p := range files {
		if fixture := r.stored[contentOfFile(*p.file)]; answers[index[fixture]].Disagrees {
			disputed = append(disputed, p)
		} else if stands[fixture] {
			p.out.fixtures[p.file.Name] = fixture
		} else {
			p.out.leftOut = true
		}
	}
	return disputed, nil
}

// finish records a writer's run, unless one of its files was left out or it must run once more.
func (r *recorder) finish(ctx context.Context, out *output) error {
	for _, fixture := range out.fixtures {
		r.share(fixture, out.release.Name)
	}
	if len(out.varying) > 0 {
		r.adviseOfVarying(out)
	}
	if !out.leftOut {
		if err := r.editor.DeclareRelease(out.release.Name, r.opts.Releases[out.release.Name]); err != nil {
			return err
		} else if err := r.keepLocks(ctx, out.release.Name, r.opts); err != nil {
			return err
		}
	}
	switch {
	case out.frozeReproducible:
		r.needThirdRun[out.release.Name] = append(r.needThirdRun[out.release.Name], out)
	case !out.leftOut:
		return r.addRecord(out)
	}
	return nil
}

func (r *recorder) addRecord(out *output) error {
	// An unfinished call may have frozen files under other names.
	run := out.written(out.fixtures, r.own[out.key()]...)
	r.runs[run.Release], r.recorded[out.key()] = append(r.runs[run.Release], run), true
	return r.editor.AddWritten(run)
}
